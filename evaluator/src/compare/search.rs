//! Trying one input after another on a function, and making the one that shows a difference small.

use fastrand::Rng;
use rustc_hash::FxHashSet;
use transform_ir::Diagnostic;
use transform_ir::evaluation::Verdict;

use super::contents::Style;
use super::difference::{Difference, first_difference};
use super::input::Input;
use super::signature::{Kind, element_type};
use super::trial::{Outcome, Pair, Side};
use crate::machine::{Output, Transcript};
use crate::{Fallible, Fault, FaultKind, Machine};

/// The repairs of one proposed input.
const MAX_REPAIRS: u32 = 40;
/// Further inputs are tried until all runs together have taken this part of the limit of one.
const EFFORT_DIVISOR: u64 = 16;
/// The inputs that shrinking tries.
const MAX_SHRINKS: u32 = 600;
/// The steps that a run may always take, however cheap the function has been.
const MIN_STEPS: u64 = 1 << 20;
/// A version that takes this many times the steps of the other is taken never to end.
const ENDLESS_FACTOR: u64 = 10_000;

const LATER: &str = "in the later program, ";

/// What one input shows.
enum Finding {
    Same,
    Differs(Difference),
    /// The outcomes are not alike, but this input does not count, for this reason.
    Excused(&'static str),
    /// The outcomes are not alike, on a size that a mask of the later version has no room for.
    Outgrown(Fault),
    /// The later version could not be run to its end.
    Unknown(Fault),
}

struct Search<'a> {
    pair: &'a Pair<'a>,
    rng: Rng,
    /// The last input on which the earlier version was defined, with elements in all its arrays.
    valid: Option<Input>,
    /// The steps of the cheapest such run.
    cheapest: Option<u64>,
    /// Which blocks of the earlier version have run on an input that counted.
    visited: Vec<bool>,
    /// The faults of the earlier version, one for each loop in which any happened.
    faults_in_loops: Vec<(usize, Fault)>,
    last_fault: Option<Fault>,
    /// The first size that was left out because it does not fit a mask.
    outgrown_mask: Option<Fault>,
}

/// Compares the versions. Fails only if that is cancelled.
pub(super) fn verdict(pair: &Pair) -> Fallible<Verdict> {
    let mut search = Search {
        pair,
        rng: Rng::with_seed(pair.options.seed),
        valid: None,
        cheapest: None,
        visited: vec![false; pair.before.program.block_count],
        faults_in_loops: Vec::new(),
        last_fault: None,
        outgrown_mask: None,
    };
    match search.run() {
        Err(fault) if fault.kind() != FaultKind::Cancelled => Ok(search.skipped("", &fault)),
        verdict => verdict,
    }
}

impl Search<'_> {
    fn run(&mut self) -> Fallible<Verdict> {
        let Pair { options, spent, .. } = self.pair;
        if let Some(fault) = self.pair.before.unsupported() {
            return Ok(self.skipped("", fault));
        }
        if let Some(fault) = self.pair.after.unsupported() {
            return Ok(self.skipped(LATER, fault));
        }
        let mut tried = FxHashSet::default();
        let (mut inputs, mut has_substance) = (0, false);
        let mut doubt = None;
        for trial in 0..options.trials {
            // Looking for a first input that counts is worth more effort than looking for another.
            if spent.get() > options.max_steps / if has_substance { EFFORT_DIVISOR } else { 3 } {
                break;
            }
            let mut input = Input::propose(self.pair, trial, &mut self.rng);
            if !tried.insert(input.clone()) {
                continue;
            }
            let Some((expected, finding)) = self.try_near(&mut input)? else { continue };
            match finding {
                Finding::Same => {
                    inputs += 1;
                    has_substance |= input.is_substantial(self.pair);
                    self.visited
                        .iter_mut()
                        .zip(&expected.visited)
                        .for_each(|(all, one)| *all |= one);
                }
                Finding::Differs(difference) => {
                    drop(expected);
                    return self.report(input, difference).map(Verdict::Differs);
                }
                Finding::Excused(reason) => {
                    doubt = Some(super::skipped(self.pair.before.function(), None, reason))
                }
                Finding::Outgrown(fault) | Finding::Unknown(fault) => {
                    doubt = Some(self.skipped(LATER, &fault))
                }
            }
        }
        // Inputs on which a loop is fine only because it is empty say nothing about that loop.
        let unexplored = self.faults_in_loops.iter().find(|(body, _)| !self.visited[*body]);
        if has_substance && unexplored.is_none() {
            let name = &self.pair.before.function().name;
            let limit = self.outgrown_mask.as_ref().map(|fault| {
                let message = format_args!("@{name} keeps its results only for sizes that fit its vectors, and not when {fault}");
                Diagnostic::warning(fault.location(), message)
            });
            return Ok(Verdict::Same { inputs, limit });
        }
        let fault = unexplored.map(|(_, fault)| fault).or(self.last_fault.as_ref());
        let undefined = fault.map(|fault| {
            let is_undefined = fault.kind() == FaultKind::Undefined;
            self.skipped(
                if is_undefined { "no input was found on which it is defined; " } else { "" },
                fault,
            )
        });
        let untried = || super::skipped(self.pair.before.function(), None, "no input was tried");
        Ok(doubt.or(undefined).unwrap_or_else(untried))
    }

    fn skipped(&self, context: &str, fault: &Fault) -> Verdict {
        super::skipped(
            self.pair.before.function(),
            Some(fault.location()),
            &format!("{context}{fault}"),
        )
    }

    fn run_before(&self, input: &Input, runs_backwards: bool) -> Fallible<Outcome> {
        // The later version needs room to be slower: it may be the same work in scalar loops.
        let most = self.pair.options.max_steps / 5 * 2;
        // An extreme number is there to overflow. As a loop bound it is not worth waiting for.
        let spare = if input.has_huge_number() { MIN_STEPS / 256 } else { MIN_STEPS };
        let limit =
            self.cheapest.map_or(most, |steps| steps.saturating_mul(4).max(spare).min(most));
        self.pair.run(Side::Before, input, runs_backwards, limit)
    }

    /// Runs both versions on `input`, or on the nearest to it that suits them.
    fn try_near(&mut self, input: &mut Input) -> Fallible<Option<(Outcome, Finding)>> {
        let mut repairs = 0..MAX_REPAIRS;
        loop {
            let Some(expected) = self.make_defined(input)? else { return Ok(None) };
            match self.judge(input, &expected)? {
                Finding::Outgrown(fault) if repairs.next().is_some() => {
                    input.repair(self.pair, &fault, &mut self.rng);
                    self.outgrown_mask.get_or_insert(fault);
                }
                finding => return Ok(Some((expected, finding))),
            }
        }
    }

    /// Changes `input` until the earlier version is defined on it, and gives that outcome.
    fn make_defined(&mut self, input: &mut Input) -> Fallible<Option<Outcome>> {
        let give_up =
            self.pair.spent.get().saturating_add(self.pair.options.max_steps / EFFORT_DIVISOR);
        for attempt in 0..=MAX_REPAIRS {
            if let Some(valid) = self.valid.as_ref().filter(|_| attempt + 4 == MAX_REPAIRS) {
                input.adopt_numbers(valid);
            }
            let fault = match self.run_before(input, false) {
                Ok(outcome) => {
                    if input.is_substantial(self.pair) {
                        self.valid = Some(input.clone());
                        self.cheapest = Some(outcome.steps.min(self.cheapest.unwrap_or(u64::MAX)));
                    }
                    return Ok(Some(outcome));
                }
                Err(fault) => fault,
            };
            match fault.kind() {
                FaultKind::Undefined if input.arguments.is_empty() => return self.fail_with(fault),
                FaultKind::Undefined => input.repair(self.pair, &fault, &mut self.rng),
                FaultKind::StepLimit | FaultKind::MemoryLimit if input.scale_down() => {}
                // The cheap runs so far never came to the work that this one does.
                FaultKind::StepLimit
                    if self.is_unexplored(&fault) && self.cheapest.take().is_some() => {}
                FaultKind::StepLimit | FaultKind::MemoryLimit if self.valid.is_some() => {
                    return self.fail_with(fault);
                }
                _ => return Err(fault),
            }
            self.fail_with(fault)?;
            if self.pair.spent.get() > give_up {
                break;
            }
        }
        Ok(None)
    }

    fn is_unexplored(&self, fault: &Fault) -> bool {
        fault.loops().iter().any(|&body| !self.visited[body])
    }

    /// Remembers a fault of the earlier version, in case no input gets past it.
    fn fail_with(&mut self, fault: Fault) -> Fallible<Option<Outcome>> {
        for &body in fault.loops() {
            if self.faults_in_loops.iter().all(|(known, _)| *known != body) {
                self.faults_in_loops.push((body, fault.clone()));
            }
        }
        self.last_fault = Some(fault);
        Ok(None)
    }

    /// Runs the later version on an input that has just given `expected` in the earlier.
    fn judge(&self, input: &Input, expected: &Outcome) -> Fallible<Finding> {
        let max_steps = self.pair.options.max_steps;
        // What comes of a stretched rule does not count, so it is not worth waiting for.
        let limit = if expected.has_stretched_rules {
            expected.steps.saturating_mul(8).max(MIN_STEPS)
        } else {
            max_steps
        };
        let had_room = self.pair.outgrown_mask.take().is_none();
        let mut has_close_call = expected.has_close_call;
        let difference =
            match self.pair.run(Side::After, input, input.runs_backwards, limit.min(max_steps)) {
                Ok(found) => {
                    has_close_call |= found.has_close_call;
                    let Some(difference) = first_difference(expected, &found) else {
                        return Ok(Finding::Same);
                    };
                    difference
                }
                Err(fault) => match fault.kind() {
                    FaultKind::Leak => {
                        return Ok(Finding::Differs(Difference {
                            message: format!("after, {fault}"),
                            cause: Some(fault),
                        }));
                    }
                    FaultKind::Undefined => Difference::of_fault(fault),
                    FaultKind::StepLimit
                        if expected.steps.saturating_mul(ENDLESS_FACTOR) < limit =>
                    {
                        let message = format!(
                            "before it ends in {} steps, and after, {fault}",
                            expected.steps
                        );
                        Difference { message, cause: Some(fault) }
                    }
                    FaultKind::StepLimit | FaultKind::MemoryLimit => {
                        return Ok(Finding::Unknown(fault));
                    }
                    _ => return Err(fault),
                },
            };
        let outgrown =
            self.pair.outgrown_mask.take().filter(|_| had_room && !input.places().is_empty());
        Ok(if let Some(fault) = outgrown {
            Finding::Outgrown(fault)
        } else if expected.has_stretched_rules {
            Finding::Excused("on the inputs tried, it does what MLIR leaves undefined")
        } else if has_close_call {
            Finding::Excused("on the inputs tried, its results hinge on how floats are rounded")
        } else if self.has_race(input, expected)? {
            Finding::Excused("its results depend on the order of a parallel loop")
        } else {
            Finding::Differs(difference)
        })
    }

    /// Whether the earlier version itself has more than one outcome on `input`.
    fn has_race(&self, input: &Input, expected: &Outcome) -> Fallible<bool> {
        if !self.pair.before.program.has_parallel_loops {
            return Ok(false);
        }
        match self.run_before(input, true) {
            Ok(backwards) => Ok(first_difference(expected, &backwards).is_some()),
            Err(fault) if fault.kind() == FaultKind::Cancelled => Err(fault),
            Err(_) => Ok(true),
        }
    }

    /// The difference on `input`, if it counts and has one.
    fn difference_on(&self, input: &Input) -> Fallible<Option<Difference>> {
        match self.run_before(input, false).and_then(|expected| self.judge(input, &expected)) {
            Ok(Finding::Differs(difference)) => Ok(Some(difference)),
            Err(fault) if fault.kind() == FaultKind::Cancelled => Err(fault),
            _ => Ok(None),
        }
    }

    /// Takes simpler inputs for as long as one still shows a difference.
    fn shrink(&self, input: &mut Input, difference: &mut Difference) -> Fallible {
        let Pair { spent, options, .. } = self.pair;
        // Each try would wait for the limit again.
        if difference.cause.as_ref().is_some_and(|fault| fault.kind() == FaultKind::StepLimit) {
            return Ok(());
        }
        let give_up = spent.get().saturating_add(options.max_steps / EFFORT_DIVISOR);
        let mut tried = FxHashSet::from_iter([input.clone()]);
        'simpler: loop {
            for candidate in simpler_inputs(self.pair, input) {
                if tried.len() > MAX_SHRINKS as usize || spent.get() > give_up {
                    break;
                }
                if tried.insert(candidate.clone())
                    && let Some(found) = self.difference_on(&candidate)?
                {
                    (*input, *difference) = (candidate, found);
                    continue 'simpler;
                }
            }
            return Ok(());
        }
    }

    fn report(&self, mut input: Input, mut difference: Difference) -> Fallible<Diagnostic> {
        self.shrink(&mut input, &mut difference)?;
        let (before, after) = (self.pair.before.function(), self.pair.after.function());
        let message =
            format_args!("the results of @{} differ: {}", before.name, difference.message);
        let error = Diagnostic::error(difference.location().unwrap_or(after.location), message);
        let error = difference.cause.iter().fold(error, |error, cause| cause.annotate(error));
        Ok(match self.describe(&input)?.as_slice() {
            [] => error,
            lines => error.with_note(
                before.location,
                format_args!("the smallest input found:\n  {}", lines.join("\n  ")),
            ),
        })
    }

    fn describe(&self, input: &Input) -> Fallible<Vec<String>> {
        let Pair { before, after, options, parameters, .. } = self.pair;
        let m = Machine::new(
            before.program,
            options,
            input.vscale,
            u64::MAX,
            Output::Recorded(Transcript::default()),
        );
        let mut lines = Vec::new();
        for (position, (argument, parameter)) in input.arguments.iter().zip(parameters).enumerate()
        {
            let value = self.pair.value(&m, position, argument)?.describe(parameter.before);
            let mut line = format!("argument {position} = {value} : {}", parameter.before);
            if !matches!(parameter.kind, Kind::Count { .. }) && !argument.numbers.is_empty() {
                line += &format!(", of shape {:?}", argument.shape(parameter));
            }
            if argument.gap > 0 {
                line += &format!(", with {} added to each dynamic offset and stride", argument.gap);
            }
            if let Some((host, shift)) = argument.shares {
                line += &format!(
                    ", written over the buffer of argument {host} from its element {shift}"
                );
            }
            lines.push(line);
        }
        if before.program.uses_vscale || after.program.uses_vscale {
            lines.push(format!("vscale = {}", input.vscale));
        }
        if input.has_used_globals {
            lines.push("the globals hold other numbers than at first".to_owned());
        }
        if input.runs_backwards {
            lines.push("parallel loops run from their last iteration to their first".to_owned());
        }
        Ok(lines)
    }
}

/// Inputs that are simpler than `input` in one way, the larger steps first.
fn simpler_inputs(pair: &Pair, input: &Input) -> Vec<Input> {
    let mut simpler = Vec::new();
    let mut add = |change: &dyn Fn(&mut Input)| {
        let mut candidate = input.clone();
        change(&mut candidate);
        simpler.extend((candidate != *input).then_some(candidate));
    };
    add(&|input| input.runs_backwards = false);
    add(&|input| input.has_used_globals = false);
    add(&|input| input.vscale = pair.options.vscale.unwrap_or(1));
    for position in 0..input.arguments.len() {
        add(&|input| input.arguments[position].shares = None);
        add(&|input| input.arguments[position].gap = 0);
    }
    let places = input.places();
    for &place in &places {
        let number = input.get(place);
        let smaller = [0, 1, 2, number / 2, number - number.signum()];
        for value in
            smaller.into_iter().filter(|value| value.unsigned_abs() < number.unsigned_abs())
        {
            // Equal sizes usually have to stay equal.
            let equal = places.iter().filter(|&&other| input.get(other) == number);
            add(&|input| equal.clone().for_each(|&other| input.set(pair, other, value)));
            add(&|input| input.set(pair, place, value));
        }
    }
    for (position, (argument, parameter)) in
        input.arguments.iter().zip(&pair.parameters).enumerate()
    {
        if matches!(parameter.kind, Kind::Count { .. }) || argument.contents.style == Style::Zero {
            continue;
        }
        let plain = [Style::Zero, Style::Binary, Style::Small];
        for style in plain.into_iter().take_while(|&style| style != argument.contents.style) {
            add(&|input| input.arguments[position].contents.style = style);
        }
        let lanes =
            crate::Element::new(element_type(parameter.before), input.vscale.into()).lane_count();
        let count = crate::layout::count(&argument.shape(parameter))
            .unwrap_or(usize::MAX)
            .saturating_mul(lanes);
        for index in (0..count).take_while(|_| count <= 64) {
            add(&|input| input.arguments[position].contents.zeroed |= 1 << index);
        }
    }
    simpler
}
