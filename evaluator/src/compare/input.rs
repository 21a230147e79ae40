//! Choosing the inputs of a comparison.
//!
//! Nothing says which sizes of a function's arguments have to agree, or which indices are in
//! bounds. So an input starts out at random, and each fault of the earlier version says what number
//! it would have needed:
//!
//! ```text
//! matmul(2x3, 5x4, 6x7)    needs 3 where it finds 5
//! matmul(2x3, 3x4, 6x7)    needs 2 where it finds 6, and so on to matmul(2x3, 3x4, 2x4)
//! ```

use fastrand::Rng;
use transform_ir::DYNAMIC;

use super::contents::{Contents, Style};
use super::signature::{Kind, Parameter};
use super::trial::Pair;
use crate::fault::Remedy;
use crate::{Fault, Shape};

/// The largest size that a repair gives to one dimension.
const MAX_SIZE: i64 = 1 << 20;

/// The styles of the trials, in turn. The length shares no factor with the number of size rules.
const STYLES: [Style; 9] = {
    use Style::*;
    [Small, Negative, Positive, Extreme, Binary, Small, Special, Natural, Extreme]
};

/// A recipe for all that a run depends on.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Input {
    pub arguments: Vec<Argument>,
    pub vscale: u32,
    /// Whether the later version runs its parallel loops backwards.
    pub runs_backwards: bool,
    /// Whether the globals that can change hold other numbers than at first, as after an earlier call.
    pub has_used_globals: bool,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Argument {
    /// The value of a [`Kind::Count`], or the sizes that an array's type leaves open.
    pub numbers: Shape,
    pub contents: Contents,
    /// The dynamic offset of a memref, and what its dynamic strides have beyond the least.
    pub gap: i64,
    /// An earlier argument whose buffer this one is in, and how many elements further on it starts.
    pub shares: Option<(usize, i64)>,
}

/// One of the numbers of an input: an argument, and a position in its [`Argument::numbers`].
pub(super) type Place = (usize, usize);

impl Argument {
    pub fn shape(&self, parameter: &Parameter) -> Shape {
        let mut open = self.numbers.iter().copied();
        match &parameter.kind {
            Kind::Count { .. } | Kind::Value => Shape::new(),
            Kind::Unranked => self.numbers.clone(),
            Kind::Ranked(shape) => shape
                .iter()
                .map(|&size| if size == DYNAMIC { open.next().unwrap_or(1) } else { size })
                .collect(),
        }
    }
}

fn pick<T: Copy>(rng: &mut Rng, choices: &[T]) -> Option<T> {
    rng.choice(choices).copied()
}

/// A size for the trial with this number. `common` is the same throughout the trial.
fn size(pair: &Pair, trial: u32, common: i64, rng: &mut Rng) -> i64 {
    match (trial % 8, pick(rng, &pair.landmarks)) {
        (1, _) => common,
        (2, _) => rng.i64(1..=3),
        // A number of the program may be a tile size, so these are around its multiples.
        (3 | 7, Some(landmark)) if rng.u8(..3) > 0 => landmark * rng.i64(1..=2) + rng.i64(-1..=1),
        (4, _) => rng.i64(5..=19),
        (5, _) => rng.i64(0..=3),
        (6, _) => rng.i64(1..=12),
        _ => rng.i64(2..=7),
    }
}

impl Input {
    /// The first guess at the input of a trial.
    pub fn propose(pair: &Pair, trial: u32, rng: &mut Rng) -> Self {
        let common = rng.i64(1..=9);
        let mut arguments: Vec<Argument> = Vec::new();
        for (position, parameter) in pair.parameters.iter().enumerate() {
            // After one round of each style, the arguments go their own ways in every other trial.
            let style = match trial % 4 {
                1 if trial as usize >= STYLES.len() => STYLES[rng.usize(..STYLES.len())],
                3 if trial as usize >= STYLES.len() => {
                    [Style::Positive, Style::Negative][rng.usize(..2)]
                }
                _ => STYLES[trial as usize % STYLES.len()],
            };
            let count = match &parameter.kind {
                Kind::Value => 0,
                Kind::Count { .. } => 1,
                Kind::Ranked(shape) => shape.iter().filter(|&&size| size == DYNAMIC).count(),
                Kind::Unranked => rng.usize(1..=3),
            };
            let mut numbers: Shape = (0..count).map(|_| size(pair, trial, common, rng)).collect();
            if let Kind::Count { width } = parameter.kind {
                let is_size = parameter.before.is_index()
                    && !matches!(style, Style::Extreme | Style::Special);
                if !is_size || rng.u8(..3) == 0 {
                    numbers[0] = style.number(width, rng);
                }
            }
            let fits = |other: &usize| {
                let earlier = &pair.parameters[*other];
                earlier.may_alias
                    && earlier.before.element_type() == parameter.before.element_type()
                    && earlier.before.memory_space() == parameter.before.memory_space()
                    && arguments[*other].shares.is_none()
            };
            let overlaps = parameter.may_alias && trial % 3 == 2 && rng.u8(..3) > 0;
            let hosts: Vec<usize> = (0..position).filter(|_| overlaps).filter(fits).collect();
            let shares = pick(rng, &hosts).map(|host| (host, [0, 0, 1, 2, -1][rng.usize(..5)]));
            let gap = if pair.has_open_layout(position) && trial > 0 { rng.i64(0..=2) } else { 0 };
            let contents = Contents { style, seed: rng.u64(..), zeroed: 0 };
            arguments.push(Argument { numbers, contents, gap, shares });
        }
        let versions = [pair.before.program, pair.after.program];
        let varies_vscale = versions.iter().any(|program| program.uses_vscale);
        let vscale = if varies_vscale { [2, 1, 4, 1, 2][trial as usize % 5] } else { 1 };
        Self {
            arguments,
            vscale: pair.options.vscale.unwrap_or(vscale),
            runs_backwards: pair.after.program.has_parallel_loops && trial % 2 == 1,
            has_used_globals: !pair.globals.is_empty() && trial % 3 == 1,
        }
    }

    pub fn places(&self) -> Vec<Place> {
        let arguments = self.arguments.iter().enumerate();
        arguments
            .flat_map(|(position, each)| {
                (0..each.numbers.len()).map(move |index| (position, index))
            })
            .collect()
    }

    pub fn get(&self, (argument, index): Place) -> i64 {
        self.arguments[argument].numbers[index]
    }

    /// Sets a number, unless it is a size and `value` cannot be one.
    pub fn set(&mut self, pair: &Pair, (argument, index): Place, value: i64) {
        if matches!(pair.parameters[argument].kind, Kind::Count { .. })
            || (0..=MAX_SIZE).contains(&value)
        {
            self.arguments[argument].numbers[index] = value;
        }
    }

    /// Whether every array whose size was ours to choose has elements.
    pub fn is_substantial(&self, pair: &Pair) -> bool {
        let mut arguments = self.arguments.iter().zip(&pair.parameters);
        arguments.all(|(each, parameter)| {
            matches!(parameter.kind, Kind::Count { .. }) || !each.numbers.contains(&0)
        })
    }

    /// Whether a number is beyond any size.
    pub fn has_huge_number(&self) -> bool {
        let mut numbers = self.arguments.iter().flat_map(|argument| &argument.numbers);
        numbers.any(|number| !(-MAX_SIZE..=MAX_SIZE).contains(number))
    }

    /// Takes the sizes, indices and layouts of an input on which the function is defined.
    pub fn adopt_numbers(&mut self, valid: &Input) {
        for (argument, valid) in self.arguments.iter_mut().zip(&valid.arguments) {
            *argument = Argument { contents: argument.contents, ..valid.clone() };
        }
        self.vscale = valid.vscale;
    }

    /// Makes the large numbers smaller, after a run that reached a limit. `false` if there are none.
    pub fn scale_down(&mut self) -> bool {
        let numbers = self.arguments.iter_mut().flat_map(|argument| &mut argument.numbers);
        let mut has_changed = false;
        for number in numbers.filter(|number| number.unsigned_abs() > 2) {
            *number = (*number / 2).clamp(-8, 8);
            has_changed = true;
        }
        has_changed
    }

    /// Changes something that may have caused `fault`.
    pub fn repair(&mut self, pair: &Pair, fault: &Fault, rng: &mut Rng) {
        let places = self.places();
        let holders = |found: i64| -> Vec<Place> {
            places.iter().copied().filter(|&place| self.get(place) == found).collect()
        };
        let remedies =
            fault.remedies().iter().copied().filter(|remedy| remedy.found != remedy.wanted);
        let direct: Vec<Remedy> =
            remedies.clone().filter(|remedy| !holders(remedy.found).is_empty()).collect();
        if let Some(Remedy { found, wanted }) = pick(rng, &direct).filter(|_| rng.u8(..8) > 0) {
            // Numbers that are equal have often been made so by an earlier repair.
            let mut holders = holders(found);
            if rng.u8(..5) < 2 {
                holders = pick(rng, &holders).into_iter().collect();
            }
            return holders.into_iter().for_each(|place| self.set(pair, place, wanted));
        }
        let remedy = pick(rng, &remedies.collect::<Vec<_>>());
        if !self.repair_rank(pair, remedy, rng) {
            self.repair_blindly(pair, remedy, rng);
        }
    }

    fn repair_rank(&mut self, pair: &Pair, remedy: Option<Remedy>, rng: &mut Rng) -> bool {
        let Some(Remedy { found, wanted: wanted @ 0..=8 }) = remedy else { return false };
        let is_candidate = |position: &usize| {
            matches!(pair.parameters[*position].kind, Kind::Unranked)
                && self.arguments[*position].numbers.len() as i64 == found
        };
        let candidates: Vec<usize> = (0..self.arguments.len()).filter(is_candidate).collect();
        let Some(position) = pick(rng, &candidates) else { return false };
        self.arguments[position].numbers.resize(wanted as usize, 2);
        true
    }

    /// The number at fault is computed from the input, or is one of its elements.
    fn repair_blindly(&mut self, pair: &Pair, remedy: Option<Remedy>, rng: &mut Rng) {
        let place = pick(rng, &self.places());
        match (rng.u8(..8), place, remedy) {
            (0..3, Some(place), Some(Remedy { found, wanted })) => {
                let change = wanted.saturating_sub(found).saturating_mul(if rng.u8(..4) == 0 {
                    -1
                } else {
                    1
                });
                self.set(pair, place, self.get(place).saturating_add(change));
            }
            (0..4, Some(place), _) => self.set(pair, place, rng.i64(0..=4)),
            (4, Some(place), _) => self.set(pair, place, pick(rng, &pair.landmarks).unwrap_or(8)),
            (5, Some(_), _) => {
                let value = rng.i64(0..=1);
                let counts = self.arguments.iter_mut().zip(&pair.parameters);
                for (argument, _) in
                    counts.filter(|(_, each)| matches!(each.kind, Kind::Count { .. }))
                {
                    argument.numbers[0] = value;
                }
            }
            _ => {
                let style =
                    [Style::Natural, Style::Positive, Style::Binary, Style::Zero][rng.usize(..4)];
                for (argument, parameter) in self.arguments.iter_mut().zip(&pair.parameters) {
                    (argument.gap, argument.shares) = (0, None);
                    if !parameter.before.element_type().is_float() && rng.u8(..4) > 0 {
                        argument.contents = Contents { style, seed: rng.u64(..), zeroed: 0 };
                    }
                }
            }
        }
    }
}
