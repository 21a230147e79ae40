//! Runs every native transform op and pass on a payload, and on one ten times as large.
//!
//!     cargo bench --bench growth [-- FILTER]
//!
//! The steps come from the careless scripts' templates. The payload grows in two ways: it gets more
//! functions, or longer ones. The run fails if a step's time grows much faster than its input.

#[allow(dead_code)]
#[path = "../tests/careless/generator.rs"]
mod generator;

use std::collections::HashSet;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use generator::Targets;
use regex_lite::{Captures, Regex};
use transform_ops_test as _;
use transform_runtime::ir::{Console, PassContext, PassDef, Pipeline};
use transform_runtime::prelude::*;

const PAYLOAD: &str = include_str!("../tests/careless/payload.mlir");

/// How many copies of the payload make the usual size.
const COPIES: usize = 20;

/// Ten times the input may take this many times as long, since it no longer fits the cache.
const MAX_GROWTH: f64 = 25.0;

/// A run that is shorter says nothing about growth.
const NOISE: Duration = Duration::from_millis(25);

/// How many scripts are drawn from each template, to find its variants that do something.
const DRAWS: u64 = 40;

fn more_functions(copies: usize) -> String {
    let symbol = Regex::new(r"@\w+").unwrap();
    let copy = |number| symbol.replace_all(PAYLOAD, format!("${{0}}_{number}"));
    (1..copies).map(copy).fold(PAYLOAD.to_owned(), |all, copy| all + &copy)
}

/// Repeats the body of each function. A copy passes what it would return to an external function.
fn longer_functions(copies: usize) -> String {
    let function =
        r"(?ms)^(func.func (?:private )?@(\w+)[^\n]*\{\n)(.*?)^  return ([^\n]*?) : ([^\n]*)\n";
    let value = Regex::new(r"%\w+").unwrap();
    let lengthen = |parts: &Captures| {
        let [whole, header, name, body, results, types] =
            [0, 1, 2, 3, 4, 5].map(|part| &parts[part]);
        let arguments: HashSet<&str> = value.find_iter(header).map(|it| it.as_str()).collect();
        let copy = format!("{body}  func.call @keep_{name}({results}) : ({types}) -> ()\n");
        let mut text = format!("func.func private @keep_{name}({types})\n{header}");
        for number in 1..copies {
            text += &value.replace_all(&copy, |it: &Captures| match arguments.contains(&it[0]) {
                true => it[0].to_owned(),
                false => format!("{}_{number}", &it[0]),
            });
        }
        text + &whole[header.len()..]
    };
    Regex::new(function).unwrap().replace_all(PAYLOAD, lengthen).into_owned()
}

struct Run {
    time: Duration,
    has_changed: bool,
    /// How many ops the step has read or made.
    ops: usize,
}

/// `None` if the script is invalid or fails.
fn run(script: &str, payload: &str, compares: bool) -> Option<Run> {
    let text = format!(
        "module attributes {{transform.target_tag = \"payload\"}} {{\n{payload}}}\n{script}"
    );
    let rw = &mut Rewriter::new();
    let module = parse_source(rw, &text, "input.mlir", Default::default()).ok()?;
    let print = |ir: &Ir| compares.then(|| print_op(ir, module, Default::default()));
    let before = print(rw);
    let mut context = PassContext::default();
    context.console = Console::captured().0;
    context.verify_each = false;
    let pipeline =
        Pipeline::parse("any(transform-interpreter{debug-payload-root-tag=payload})").unwrap();
    let start = Instant::now();
    pipeline.run(module, rw, &mut context).ok()?;
    let time = start.elapsed();
    Some(Run {
        time,
        ops: rw.op_capacity(),
        has_changed: compares && verify(rw, module).is_ok() && print(rw) != before,
    })
}

/// A name and a script for each pass, and for each variant of a template that does something.
fn steps(filter: &str) -> Vec<(String, String)> {
    let number = Regex::new(r"%\w+|-?\b\d+\b(, )?| : .*").unwrap();
    let mut steps = Vec::new();
    for (template, (_, text)) in generator::templates().into_iter().enumerate() {
        // A nested body would run any other step as well.
        if !text.contains(filter) || text.contains("$body") || text.contains("$isolated") {
            continue;
        }
        for targets in [Targets::AllAtOnce, Targets::OneByOne] {
            let mut seen = HashSet::new();
            let mut idle = None;
            for seed in 0..DRAWS {
                let (line, script) = generator::sweep(seed, template, targets);
                // This asks for a new sweep over all ops after every few rewrites.
                let sweeps_again = line.contains("max_num_rewrites");
                // Each try at a loop splits the block around it, and is undone when its body stays illegal.
                let splits_in_vain = line.contains("scf_to_control_flow")
                    && !line.contains("partial_conversion")
                    && matches!(targets, Targets::OneByOne);
                if sweeps_again || splits_in_vain {
                    continue;
                }
                let name = format!("{} ({targets:?})", number.replace_all(line.trim(), ""));
                match (!seen.contains(&name)).then(|| run(&script, PAYLOAD, true)).flatten() {
                    Some(Run { has_changed: true, .. }) => {
                        seen.insert(name.clone());
                        steps.push((name, script));
                    }
                    Some(_) => idle = Some((name, script)),
                    None => {}
                }
            }
            steps.extend(idle.filter(|_| seen.is_empty()));
        }
    }
    let passes = PassDef::registered().iter().map(|pass| pass.name());
    for name in passes.filter(|name| name.contains(filter) && !name.starts_with("test")) {
        steps.push((format!("pass {name}"), generator::pass(name)));
    }
    steps
}

/// How a step's time grows.
struct Growth {
    usual: Run,
    large: Run,
}

impl Growth {
    /// A bad ratio is measured again, in case the machine was busy.
    fn measure(script: &str, [usual, large]: &[String; 2]) -> Option<Self> {
        let mut best =
            Self { usual: run(script, usual, false)?, large: run(script, large, false)? };
        for _ in 0..2 {
            if best.is_linear() || best.large.time > Duration::from_secs(2) {
                break;
            }
            best.usual.time = best.usual.time.min(run(script, usual, false)?.time);
            best.large.time = best.large.time.min(run(script, large, false)?.time);
        }
        Some(best)
    }

    fn ratio(&self) -> f64 {
        self.large.time.div_duration_f64(self.usual.time)
    }

    /// The output may grow faster than the input, as when more calls to a longer function are inlined.
    fn is_linear(&self) -> bool {
        let excess = (self.large.ops as f64 / self.usual.ops as f64 / 10.0).max(1.0);
        self.large.time < NOISE || self.ratio() <= MAX_GROWTH * excess
    }
}

fn main() -> ExitCode {
    let filter = std::env::args().skip(1).find(|argument| !argument.starts_with('-'));
    let sizes = [COPIES, 10 * COPIES];
    let shapes = [("more", sizes.map(more_functions)), ("longer", sizes.map(longer_functions))];
    let mut measured = 0;
    let mut too_slow = 0;
    for (name, script) in steps(&filter.unwrap_or_default()) {
        for (shape, payloads) in &shapes {
            let Some(growth) = Growth::measure(&script, payloads) else { continue };
            measured += 1;
            too_slow += usize::from(!growth.is_linear());
            let verdict = if growth.is_linear() { "ok  " } else { "SLOW" };
            let milliseconds = growth.large.time.as_millis();
            println!("{verdict} x{:5.1} {milliseconds:6} ms  {shape:6} {name}", growth.ratio());
        }
    }
    println!("{too_slow} of {measured} grow more than {MAX_GROWTH} times");
    ExitCode::from(u8::from(too_slow > 0 || measured == 0))
}
