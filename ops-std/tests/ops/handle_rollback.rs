//! Random edits under nested checkpoints leave the payload and the handles as they were.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use transform_runtime::prelude::*;

use crate::steps;

#[transform_op(name = "check.consume", payload = modifies)]
struct Consume {
    #[consumes]
    target: OpHandle,
}

impl Apply for Consume {
    fn apply(&self, _: &mut Rewriter) -> Outcome {
        Ok(())
    }
}

/// Makes the edits that `choices` spell, and checks each rollback.
#[transform_op(name = "check.fuzz", payload = modifies, terminator = "transform.yield")]
struct Fuzz {
    #[reads]
    handles: Vec<AnyHandle>,
    #[attr]
    choices: DenseI64,
    /// Consumes its argument.
    #[region]
    body: Region,
}

/// All that a script can observe.
#[derive(Debug, PartialEq)]
struct Snapshot {
    text: String,
    payloads: Vec<Option<Payload>>,
    holders: Vec<Vec<Value>>,
    list: Payload,
}

impl Fuzz {
    fn snapshot(&self, state: &TransformState, list: Tracked) -> Snapshot {
        let root = state.payload_root();
        let snapshot = Snapshot {
            text: print_op(state, root, PrintOptions::default()),
            payloads: self.handles.iter().map(|handle| state.payload(handle.value())).collect(),
            holders: root.walk(state).map(|op| state.handles_of(op)).collect(),
            list: state.tracked(list),
        };
        for (op, holders) in root.walk(state).zip(&snapshot.holders) {
            for (handle, payload) in self.handles.iter().zip(&snapshot.payloads) {
                let holds = payload
                    .as_ref()
                    .is_some_and(|payload| payload.items().any(|item| item == Item::Op(op)));
                assert_eq!(holders.contains(&handle.value()), holds, "the two directions disagree");
            }
        }
        snapshot
    }

    /// Edits until a choice closes the checkpoint; the result says whether to keep the edits.
    fn edit(
        &self,
        state: &mut TransformState,
        list: Tracked,
        choices: &mut std::slice::Iter<i64>,
    ) -> Outcome<bool> {
        while let Some(&choice) = choices.next() {
            let ops: Vec<Op> = state.payload_root().walk(state).skip(1).collect();
            let pick =
                |divisor: usize| ops.get(choice as usize / divisor % ops.len().max(1)).copied();
            let (Some(op), Some(other)) = (pick(10), pick(1000)) else { break };
            let rw = state.rewriter(self);
            rw.position_before(op);
            match choice % 10 {
                0 | 1 => self.nest(state, list, choices)?,
                2 => return Ok(choice % 20 == 2),
                3 => rw.erase_op(op),
                4 | 5 => {
                    let copy = rw.clone_op(op, &mut Mapping::new());
                    rw.replace_op_with(op, copy);
                }
                6 if !op.is_ancestor_of(rw, other) => rw.replace_op_with(op, other),
                7 => state.replace_in_handles(op, (op != other).then_some(other))?,
                8 => state.extend_tracked(list, &vec![op, other].into())?,
                _ => {
                    let body = self.body.entry(state).ok_or("the body is empty")?;
                    state.run_block(body, vec![vec![op].into()], FailureMode::Propagate)?;
                }
            }
        }
        Ok(false)
    }

    fn nest(
        &self,
        state: &mut TransformState,
        list: Tracked,
        choices: &mut std::slice::Iter<i64>,
    ) -> Outcome {
        let (before, first_new) = (self.snapshot(state, list), state.op_capacity());
        let checkpoint = state.rewriter(self).checkpoint();
        let keep = self.edit(state, list, choices)?;
        let edited = self.snapshot(state, list);
        let new: Vec<Op> =
            state.payload_root().walk(state).filter(|op| op.index() >= first_new).collect();
        if keep {
            state.rewriter(self).commit(checkpoint);
        } else {
            state.rewriter(self).rollback(checkpoint);
        }
        assert_eq!(self.snapshot(state, list), if keep { edited } else { before });
        assert!(new.iter().all(|op| op.is_erased(state) != keep));
        Ok(())
    }
}

impl Interpret for Fuzz {
    fn interpret(&self, state: &mut TransformState) -> Outcome {
        let (list, mut choices) = (state.track(Vec::<Op>::new()), self.choices.iter());
        while choices.len() > 0 {
            self.nest(state, list, &mut choices)?;
        }
        Ok(())
    }
}

fn payload() -> String {
    let leaf = |name: &str| format!("\"demo.{name}\"() : () -> i1\n");
    let nest = |inner: String| format!("\"demo.nest\"() ({{\n{inner}}}) : () -> i1\n");
    let group = leaf("a") + &nest(leaf("a") + &leaf("b") + &nest(leaf("b"))) + &leaf("b");
    group.repeat(3)
}

proptest! {
    #![proptest_config(Config { cases: 96, rng_seed: RngSeed::Fixed(22), failure_persistence: None, ..Config::default() })]

    #[test]
    fn a_rollback_restores_the_handles(choices in prop::collection::vec(0..100_000i64, 1..60)) {
        let choices: Vec<String> = choices.iter().map(i64::to_string).collect();
        let script = steps(&format!(
            "%a = MATCH(demo.a)!
            %b = MATCH(demo.b)!
            %nests = MATCH(demo.nest)!
            %repeats = transform.merge_handles %a, %nests, %a : H
            %values = transform.get_result %b[all] : (H) -> V
            transform.check.fuzz %a, %b, %nests, %repeats, %values attributes {{choices = array<i64: {}>}}
              : (H, H, H, H, V) -> () {{
            ^bb0(%op: H):
              transform.check.consume %op : (H) -> ()
            }}",
            choices.join(", ")
        ));
        transform_runtime::testing::apply(&script, &payload()).ir();
    }
}
