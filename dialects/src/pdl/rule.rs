//! A `pdl.pattern` as a rewrite pattern, and the pass that applies such patterns.

use std::cell::Cell;
use std::path::PathBuf;

use transform_ir::prelude::*;

use super::matcher::Matcher;
use super::rewriting::{Rewriting, Stop};

/// A verified `pdl.pattern`, ready to join a [`PatternSet`]. The pattern has to stay in the IR, as it
/// is, while the rule is in use.
///
/// ```
/// use transform_dialects::pdl;
/// use transform_ir::prelude::*;
///
/// let mut rw = Rewriter::new();
/// let rules = r#"pdl.pattern : benefit(1) {
///                  %op = operation "my.marker"
///                  rewrite %op { erase %op }
///                }"#;
/// let rules = parse_source(&mut rw, rules, "rules.mlir", Default::default())?;
/// let module = parse_source(&mut rw, r#""my.marker"() : () -> ()"#, "input.mlir", Default::default())?;
/// let mut patterns = PatternSet::new();
/// for pattern in rules.walk(&rw).filter_map(|op| op.cast(&rw)) {
///     patterns.add(pdl::Rule::new(&rw, pattern)?);
/// }
/// apply_patterns_greedily(&mut rw, module, &patterns, GreedyConfig::default());
/// assert_eq!(module.walk(&rw).count(), 1);
/// # Ok::<(), Diagnostic>(())
/// ```
pub struct Rule {
    name: String,
    benefit: u16,
    root: Option<OpName>,
    matcher: Matcher,
    rewriting: Rewriting,
    /// Set by the first fault in the pattern itself, which is reported once and not for each op.
    is_broken: Cell<bool>,
}

impl Rule {
    /// Fails if the pattern is too large, or calls a native function that is not registered or has
    /// other types.
    pub fn new(ir: &Ir, pattern: super::Pattern) -> Result<Self, Diagnostic> {
        let matcher = Matcher::new(ir, pattern)?;
        let name = match (pattern.sym_name(ir), pattern.location(ir).position()) {
            (Some(name), _) => format!("@{}", name.0),
            (None, Some((_, line, _))) => format!("pdl.pattern of line {line}"),
            (None, None) => "pdl.pattern".to_owned(),
        };
        Ok(Rule {
            name,
            benefit: u16::try_from(pattern.benefit(ir)).unwrap_or_default(),
            root: matcher.root_name(ir),
            matcher,
            rewriting: Rewriting::new(ir, pattern)?,
            is_broken: false.into(),
        })
    }

    fn apply(&self, op: Op, rw: &mut Rewriter) -> Result<(), Stop> {
        if self.is_broken.get() {
            return Err(refusal!("the pattern has a fault").into());
        }
        let found = self.matcher.find(rw, op)??;
        rw.try_or_rollback(|rw| self.rewriting.run(rw, found))
    }
}

impl Pattern for Rule {
    fn root(&self) -> Option<OpName> {
        self.root
    }

    fn benefit(&self) -> u16 {
        self.benefit
    }

    fn name(&self) -> &str {
        &self.name
    }

    fn rewrite(&self, op: Op, rw: &mut Rewriter) -> bool {
        let outcome = self.apply(op, rw).map_err(|stop| match stop {
            Stop::Refused(refusal) => refusal,
            Stop::Faulty(error) => {
                self.is_broken.set(true);
                let refusal = refusal!("{}", error.message());
                rw.emit(error.with_note(op.location(rw), "while rewriting this op"));
                refusal
            }
        });
        rw.matched(outcome)
    }
}

/// Applies PDL patterns, folds and erases dead ops, until nothing changes.
///
/// The patterns are those of `file`, or else those in the input, where they stay.
#[pass(name = "apply-pdl-patterns")]
struct ApplyPdlPatterns {
    /// A file of `pdl.pattern` ops.
    file: Option<PathBuf>,
}

impl ApplyPdlPatterns {
    /// The op that holds the patterns.
    fn holder(&self, root: Op, rw: &mut Rewriter, cx: &mut PassContext) -> Result<Op, Diagnostic> {
        let Some(path) = &self.file else { return Ok(root) };
        let unreadable =
            |error| refusal!("cannot read the patterns in '{}': {error}", path.display());
        let source = cx.sources.read(path).map_err(unreadable)?;
        parse_source(rw, source.text(), source.file().name(), cx.parse_options)
    }
}

impl Pass for ApplyPdlPatterns {
    fn run(&self, root: Op, rw: &mut Rewriter, cx: &mut PassContext) -> VerifyResult {
        let holder = self.holder(root, rw, cx)?;
        // Those of a running script are for that script.
        let found = holder.walk(rw).filter(|op| !op.is_frozen(rw));
        let found: Vec<super::Pattern> = found.filter_map(|op| op.cast(rw)).collect();
        require!(!found.is_empty(), "there is no pdl.pattern to apply");
        let mut patterns = PatternSet::new();
        for &pattern in &found {
            patterns.add(Rule::new(rw, pattern)?);
        }
        // The driver passes over frozen ops, so that the patterns do not rewrite themselves.
        found.iter().for_each(|pattern| rw.freeze(**pattern));
        let outcome = transform_ir::pass::apply_patterns(rw, root, &patterns);
        found.iter().for_each(|pattern| rw.thaw(**pattern));
        outcome
    }
}
