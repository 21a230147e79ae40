//! Random steps of a schedule, and applying one.

use transform_dialects::linalg::{IteratorType, Structured};
use transform_dialects::tiling::tileable;
use transform_dialects::{affine, scf};
use transform_ir::prelude::*;
use transform_runtime::driver::{self, Status};

use crate::random::Random;

/// Runs `step` on `payload`, and returns the functions afterwards. A silenceable failure is no error.
///
/// In `step`, `%root` is the payload and `!op` is `!transform.any_op`.
pub fn apply(payload: &str, step: &str) -> Result<String, String> {
    run(payload, step, "suppress")
}

/// Whether `step` fails on `payload`.
pub fn is_refused(payload: &str, step: &str) -> bool {
    run(payload, step, "propagate").is_err()
}

fn run(payload: &str, step: &str, failures: &str) -> Result<String, String> {
    let source = format!(
        "!op = !transform.any_op
{payload}
module attributes {{transform.with_named_sequence}} {{
transform.named_sequence @__transform_main(%payload: !op {{transform.readonly}}) {{
transform.sequence %payload : !op failures({failures}) {{
^bb0(%root: !op):
{step}
}}
transform.yield
}}
}}"
    );
    let output = driver::run(["--transform-interpreter", "--mlir-print-local-scope"], &source);
    if output.status != Status::Success {
        return Err(format!("{source}\n{}", output.stderr));
    }
    let functions = output.stdout.lines().skip(1).take_while(|line| !line.starts_with("  module"));
    Ok(functions.flat_map(|line| [line, "\n"]).collect())
}

/// The payload as it is now, from which a step chooses its targets.
struct Targets<'a> {
    random: &'a mut Random,
    ir: &'a Ir,
    module: Op,
    /// The matches so far.
    script: String,
}

impl Targets<'_> {
    /// Makes `handle` name `op` alone.
    fn bind(&mut self, handle: &str, op: Op) {
        let name = op.name(self.ir);
        let alike: Vec<Op> =
            self.module.walk_post(self.ir).filter(|other| other.name(self.ir) == name).collect();
        let result = |(index, &other): (usize, &Op)| {
            if other == op { handle.to_owned() } else { format!("{handle}_{index}") }
        };
        let results: Vec<_> = alike.iter().enumerate().map(result).collect();
        self.script += &format!(
            "{handle}_all = transform.structured.match ops{{[\"{name}\"]}} in %root : (!op) -> !op\n\
             {} = transform.split_handle {handle}_all : (!op) -> {}\n",
            results.join(", "),
            handles(alike.len())
        );
    }

    /// Makes `handle` name one of the ops that `suits` accepts.
    fn choose_if(&mut self, handle: &str, suits: impl Fn(Op) -> bool) -> Option<Op> {
        let candidates: Vec<Op> = self.module.walk(self.ir).filter(|&op| suits(op)).collect();
        let chosen = (!candidates.is_empty()).then(|| self.random.pick(&candidates))?;
        self.bind(handle, chosen);
        Some(chosen)
    }

    /// Makes `%target` name an op with one of the names. Half of the time it is an outermost one.
    fn choose(&mut self, names: &[&str]) -> Option<Op> {
        let (ir, may_be_nested) = (self.ir, self.random.percent(50));
        let is_named = |op: Op| names.contains(&op.name(ir).as_str());
        self.choose_if("%target", |op| {
            is_named(op) && (may_be_nested || !op.ancestors(ir).any(is_named))
        })
    }
}

/// Writes `sizes` as a list in which some are params, and some are handles to a size that only the
/// running kernel knows. Returns it with the types of those operands, each after a comma.
fn mixed_sizes(targets: &mut Targets, sizes: &[i64]) -> (String, String) {
    let (ir, mut types) = (targets.ir, String::new());
    let mut entry = |(dim, &size): (usize, &i64)| {
        let name = format!("%size{dim}");
        match targets.random.below(10) {
            0 if size != 0 => {
                targets.script += &format!(
                    "{name} = transform.param.constant {size} : i64 -> !transform.param<i64>\n"
                );
                types += ", !transform.param<i64>";
            }
            1 if size != 0
                && targets.choose_if(&name, |op| op.attr(ir, "size").is_some()).is_some() =>
            {
                types += ", !op"
            }
            _ => return size.to_string(),
        }
        name
    };
    let entries: Vec<String> = sizes.iter().enumerate().map(&mut entry).collect();
    (format!("[{}]", entries.join(", ")), types)
}

/// `(!op, !op, ..)`
fn handles(count: usize) -> String {
    format!("({})", vec!["!op"; count].join(", "))
}

const COUNTED: &[&str] = &["scf.for", "affine.for"];

fn loop_step(targets: &mut Targets, kind: &str, seed: u64) -> Option<String> {
    let ir = targets.ir;
    let (arguments, results) = match kind {
        "unroll" | "unroll_and_jam" => {
            targets.choose(COUNTED)?;
            let factor = targets.random.pick(&[1, 2, 2, 2, 3, 3, 4, 7]);
            return Some(format!("transform.loop.{kind} %target {{factor = {factor}}} : !op"));
        }
        "promote_if_one_iteration" => {
            let trips = |op: Op| {
                op.cast::<scf::For>(ir)
                    .and_then(|op| op.trip_count(ir))
                    .or_else(|| op.cast::<affine::For>(ir)?.trip_count(ir))
            };
            targets.choose_if("%target", |op| trips(op) == Some(1) || op.is::<scf::Forall>(ir))?;
            return Some(format!("transform.loop.{kind} %target : !op"));
        }
        "hoist_loop_invariant_subsets" => {
            targets.choose(&["scf.for", "affine.for", "scf.forall"])?;
            return Some(format!("transform.loop.{kind} %target : !op"));
        }
        "peel" | "peel_front" => {
            targets.choose(&["scf.for"])?;
            return Some(format!(
                "%loop = transform.cast %target : !op to !transform.op<\"scf.for\">\n\
                 transform.loop.peel %loop {{peel_front = {}}} : (!transform.op<\"scf.for\">) -> (!op, !op)",
                kind == "peel_front"
            ));
        }
        "take_assumed_branch" => {
            let branch = targets.choose_if("%target", |op| op.attr(ir, "outcome").is_some())?;
            let side = if branch.attr(ir, "outcome")?.as_bool()? { "" } else { "take_else_branch" };
            return Some(format!("transform.scf.take_assumed_branch %target {side} : (!op) -> ()"));
        }
        "fuse_sibling" => {
            let are_siblings =
                |a: Op, b: Op| a != b && a.name(ir) == b.name(ir) && a.block(ir) == b.block(ir);
            let has_sibling = |op: Op| {
                op.block(ir).is_some_and(|block| block.ops(ir).any(|other| are_siblings(op, other)))
            };
            let is_loop = |op: Op| matches!(op.name(ir).as_str(), "scf.for" | "scf.forall");
            let target = targets.choose_if("%target", |op| is_loop(op) && has_sibling(op))?;
            targets.choose_if("%source", |op| are_siblings(target, op))?;
            return Some(
                "transform.loop.fuse_sibling %target into %source : (!op, !op) -> !op".into(),
            );
        }
        "outline" => targets
            .choose(&["scf.for", "affine.for", "scf.forall"])
            .map(|_| (format!("{{func_name = \"part{seed}\"}}"), 2))?,
        "coalesce" => targets.choose(COUNTED).map(|_| (String::new(), 1))?,
        "forall_to_for" => (
            String::new(),
            targets.choose(&["scf.forall"])?.attr(ir, "staticStep")?.as_i64_array()?.len(),
        ),
        "forall_to_parallel" => targets.choose(&["scf.forall"]).map(|_| (String::new(), 1))?,
        "parallel_for_to_nested_fors" => {
            targets.choose(&["scf.parallel"]).map(|_| (String::new(), 1))?
        }
        _ => return structured_step(targets, kind),
    };
    Some(format!("transform.loop.{kind} %target {arguments} : (!op) -> {}", handles(results)))
}

/// Moves an op into a loop that uses its result.
fn fusion_step(targets: &mut Targets) -> Option<String> {
    let ir = targets.ir;
    let is_loop = |op: Op| matches!(op.name(ir).as_str(), "scf.for" | "scf.forall");
    let contains_use = |outer: Op, producer: Op| {
        is_loop(outer)
            && !outer.is_ancestor_of(ir, producer)
            && producer.users(ir).any(|user| outer.is_ancestor_of(ir, user))
    };
    let module = targets.module;
    let is_producer =
        |op: Op| tileable(ir, op).is_some() && module.walk(ir).any(|outer| contains_use(outer, op));
    let producer = targets.choose_if("%producer", is_producer)?;
    targets.choose_if("%loop", |outer| contains_use(outer, producer))?;
    Some("transform.structured.fuse_into_containing_op %producer into %loop : (!op, !op) -> (!op, !op)".into())
}

fn structured_step(targets: &mut Targets, kind: &str) -> Option<String> {
    if kind == "fuse_into_containing_op" {
        return fusion_step(targets);
    }
    let ir = targets.ir;
    let suits = |op: Op| match kind {
        "tile_using_for" | "tile_using_forall" | "fuse" => tileable(ir, op).is_some(),
        "interchange" => op.name(ir).as_str() == "linalg.generic",
        "convert_to_loops" => Structured::of(ir, op).is_some_and(|op| !op.is_on_tensors(ir)),
        _ => Structured::of(ir, op).is_some(),
    };
    let last = targets
        .module
        .walk(ir)
        .filter(|&op| suits(op))
        .last()
        .filter(|_| targets.random.percent(50));
    let target =
        targets.choose_if("%target", |op| last.map_or_else(|| suits(op), |last| op == last))?;
    let loops = tileable(ir, target)?.loop_kinds(ir);
    let (random, rank) = (&mut *targets.random, Some(loops.len()).filter(|&rank| rank > 0)?);
    let is_concurrent = kind == "tile_using_forall" || kind == "fuse" && random.percent(25);
    // Running a reduction concurrently is the script's own fault.
    let size = |&kind: &IteratorType| {
        if is_concurrent && kind != IteratorType::Parallel {
            0
        } else {
            random.pick(&[0, 1, 2, 3, 4, 5, 16])
        }
    };
    let sizes: Vec<i64> = loops.iter().map(size).collect();
    let tiled = Some(sizes.iter().filter(|&&size| size != 0).count()).filter(|&count| count > 0)?;
    let (order, dimension) = (random.permutation(rank), random.below(rank));
    let interchange = |separator: &str, is_wanted: bool| {
        if is_wanted { format!("interchange {separator} {order:?}") } else { String::new() }
    };
    let (sizes, types) = match kind {
        "tile_using_for" | "tile_using_forall" | "fuse" => mixed_sizes(targets, &sizes),
        _ => Default::default(),
    };
    let random = &mut *targets.random;
    let (arguments, results) = match kind {
        "tile_using_for" => {
            (format!("tile_sizes {sizes} {}", interchange("=", random.percent(30))), 1 + tiled)
        }
        "tile_using_forall" => {
            let threads =
                Vec::from_iter((0..tiled).map(|dim| format!("#gpu.thread<linear_dim_{dim}>")));
            let mapping =
                random.pick(&[String::new(), format!("(mapping = [{}])", threads.join(", "))]);
            (format!("{} {sizes} {mapping}", random.pick(&["tile_sizes", "num_threads"])), 2)
        }
        "fuse" if is_concurrent => (format!("tile_sizes {sizes} {{use_forall}}"), 2),
        "fuse" => (
            format!(
                "tile_sizes {sizes} {} {}",
                interchange("", random.percent(30)),
                random.pick(&["", "{apply_cleanup}"])
            ),
            1 + tiled,
        ),
        "interchange" => (format!("iterator_interchange = {order:?}"), 1),
        "generalize" | "scalarize" | "convert_to_loops" => (String::new(), 1),
        "split" => {
            let point = random.between(1, 10);
            return Some(format!(
                "transform.structured.split %target after {point} {{dimension = {dimension}}} : !op"
            ));
        }
        "multitile_sizes" => {
            let size = random.between(1, 4);
            let sizes = vec!["0, "; dimension].concat();
            return Some(format!(
                "%low, %high, %point = transform.structured.multitile_sizes %target {{dimension = {dimension}, target_size = {size}}} : (!op) -> !op\n\
                 %parts = transform.structured.split %target after %point {{dimension = {dimension}}} : !op, !op\n\
                 %first, %second = transform.split_handle %parts : (!op) -> (!op, !op)\n\
                 transform.structured.tile_using_for %first tile_sizes [{sizes}%low] : (!op, !op) -> (!op, !op)"
            ));
        }
        _ => panic!("no step is called {kind}"),
    };
    Some(format!(
        "transform.structured.{kind} %target {arguments} : (!op{types}) -> {}",
        handles(results)
    ))
}

/// The script of one step of the given kind, if `payload` has a target for it.
pub fn step(random: &mut Random, kind: &str, payload: &str, seed: u64) -> Option<String> {
    let rw = &mut Rewriter::new();
    let module = parse_source(rw, payload, "payload.mlir", ParseOptions::default())
        .expect("the payload was just printed");
    let mut targets = Targets { random, ir: rw, module, script: String::new() };
    let step = if kind.ends_with("canonicalization") {
        targets.choose(&["func.func"])?;
        format!("transform.apply_patterns to %target {{ transform.apply_patterns.{kind} }} : !op")
    } else {
        loop_step(&mut targets, kind, seed)?
    };
    Some(targets.script + &step)
}
