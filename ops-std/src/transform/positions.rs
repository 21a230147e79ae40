//! Lists of positions, as `custom<TransformMatchDims>` writes them: `0, -1`, `all` or `except(2)`.

use rustc_hash::FxHashSet;
use transform_runtime::prelude::*;

/// A choice of operands, results or dimensions. A negative position counts from the end.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Positions<'a> {
    /// The positions as written.
    pub listed: &'a [i64],
    /// Whether the choice is all positions but these.
    pub is_inverted: bool,
    /// Whether the choice is all positions.
    pub is_all: bool,
}

impl Positions<'_> {
    /// Checks that the three parts of `op`'s list agree.
    pub fn verify(self, ir: &Ir, op: Op) -> VerifyResult {
        let problem = match (self.is_all, self.listed.is_empty()) {
            (true, _) if self.is_inverted => {
                "cannot request both 'all' and 'inverted' values in the list"
            }
            (true, false) => "cannot both request 'all' and specific values in the list",
            (false, true) => "must request specific values in the list if 'all' is not specified",
            _ if self.listed.iter().collect::<FxHashSet<_>>().len() < self.listed.len() => {
                "expected the listed values to be unique"
            }
            _ => return Ok(()),
        };
        Err(op.error(ir, problem))
    }

    /// The chosen positions among `count`. One that is out of range or repeated is a silenceable
    /// failure.
    pub fn expand(self, count: usize) -> Outcome<Vec<usize>> {
        let mut is_listed = vec![false; count];
        let mut chosen = Vec::new();
        for &raw in self.listed {
            let position = if raw < 0 { raw + count as i64 } else { raw };
            require!(position >= 0, "position underflow {position} (updated from {raw})");
            let Some(seen) = is_listed.get_mut(position as usize) else {
                return Err(silenceable!(
                    "position overflow {position} (updated from {raw}) for maximum {count}"
                ));
            };
            require!(
                !std::mem::replace(seen, true),
                "repeated position {position} (updated from {raw})"
            );
            chosen.push(position as usize);
        }
        if self.is_all || self.is_inverted {
            return Ok((0..count).filter(|&position| !is_listed[position]).collect());
        }
        Ok(chosen)
    }
}
