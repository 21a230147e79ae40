//! The payload's text, rebuilt from the recorded changes, is the payload.

use std::fs;
use std::path::Path;
use std::rc::Rc;

use expect_test::expect;
use transform_runtime::Recorder;
use transform_runtime::driver::{self, Status};
use transform_runtime::prelude::*;
use transform_runtime::testing::Case;

use crate::page::{Page, items, normalized};

#[test]
fn each_case_replays_to_its_output() {
    let cases = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cases");
    let folder = tempfile::tempdir().unwrap();
    let (html, output) = (folder.path().join("page.html"), folder.path().join("output.mlir"));
    let mut compared = 0;
    for case in Case::all_in(&cases) {
        let file = cases.join(format!("{}.mlir", case.name()));
        let text = fs::read_to_string(&file).unwrap();
        let line = text.lines().next().unwrap().split_once("RUN:").unwrap().1;
        let line = line.replace("%p", file.parent().unwrap().to_str().unwrap());
        let mut flags = shlex::split(&line).unwrap();
        flags.retain(|flag| flag != "--check-meaning" && !flag.starts_with("--mlir-print"));
        let prints_no_payload =
            ["not", "--run", "--compare-with", "--output-split", "--mlir-elide"];
        if flags.iter().any(|flag| prints_no_payload.iter().any(|it| flag.starts_with(it))) {
            continue;
        }
        flags.push(format!("--trace-html={}", html.display()));
        flags.extend([format!("--output={}", output.display()), file.display().to_string()]);
        if driver::run(flags, "").status != Status::Success {
            continue;
        }
        let page = Page::new(&fs::read_to_string(&html).unwrap());
        let ends = page.rows().iter().filter(|row| row["kind"] == "end");
        for (end, part) in ends.zip(fs::read_to_string(&output).unwrap().split("// -----\n")) {
            // A page has no resources.
            if let Some(expected) =
                normalized(part).filter(|_| end["failure"].is_null() && !part.contains("{-#"))
            {
                let replayed = page.text(&end["after"]);
                assert_eq!(normalized(&replayed), Some(expected), "{}:\n{replayed}", case.name());
                compared += 1;
            }
        }
    }
    assert!(compared > 250, "only {compared} payloads were compared");
}

struct Watched {
    rw: Rewriter,
    module: Op,
    recorder: Rc<Recorder>,
}

impl Watched {
    fn new(text: &str) -> Self {
        let (mut rw, mut sources) = (Rewriter::new(), transform_ir::SourceMap::default());
        sources.add("payload.mlir", text);
        let module = parse_source(&mut rw, text, "payload.mlir", Default::default()).unwrap();
        let recorder = Recorder::new("test");
        recorder.start(&mut rw, module, &sources);
        Self { rw, module, recorder }
    }

    fn all(&self, name: &str) -> Vec<Op> {
        self.module.walk(&self.rw).filter(|op| op.name(&self.rw) == name).collect()
    }

    fn page(&self) -> Page {
        Page::new(&self.recorder.page(&self.rw))
    }

    fn text(&self) -> String {
        let page = self.page();
        page.text(&items(&page.data["changes"]).len().into())
    }

    #[track_caller]
    fn assert_in_step(&self) {
        let expected = normalized(&self.module.display(&self.rw).to_string()).unwrap();
        assert_eq!(normalized(&self.text()), Some(expected), "{}", self.text());
    }
}

const TWO_FUNCTIONS: &str = r#"
func.func @f(%x: i32) {
  %a, %b:2 = "t.three"() : () -> (i32, i32, i32)
  "t.use"(%b#1, %x) : (i32, i32) -> ()
  "t.box"() ({
    %0 = "t.make"() : () -> i32
    "t.use"(%0) : (i32) -> ()
  }) : () -> ()
  return
}
func.func @g() {
  %0 = "t.make"() : () -> i64
  "t.box"() ({}) : () -> ()
  "t.use"(%0) : (i64) -> ()
  return
}"#;

#[test]
fn values_keep_their_names_and_one_that_moves_gets_a_free_one() {
    let mut it = Watched::new(TWO_FUNCTIONS);
    let boxes = it.all("t.box");
    let (from, to) = (boxes[0].region(&it.rw, 0), boxes[1].region(&it.rw, 0));
    it.rw.move_blocks(from, to);
    expect![[r#"
        module {
          func.func @f(%x: i32) {
            %a, %b:2 = "t.three"() : () -> (i32, i32, i32)
            "t.use"(%b#1, %x) : (i32, i32) -> ()
            "t.box"() ({
            }) : () -> ()
            return
          }
          func.func @g() {
            %0 = "t.make"() : () -> i64
            "t.box"() ({
              %1 = "t.make"() : () -> i32
              "t.use"(%1) : (i32) -> ()
            }) : () -> ()
            "t.use"(%0) : (i64) -> ()
            return
          }
        }
    "#]]
    .assert_eq(&it.text());
}

#[test]
fn the_users_of_a_value_show_its_new_type() {
    let mut it = Watched::new(TWO_FUNCTIONS);
    let value = it.all("t.make")[0].result(&it.rw, 0);
    let ty = it.all("t.make")[1].result(&it.rw, 0).ty(&it.rw);
    it.rw.set_type(value, ty);
    it.assert_in_step();
}

#[test]
fn rollbacks_between_runs_get_rows() {
    let mut it = Watched::new(TWO_FUNCTIONS);
    let original = it.text();
    let outer = it.rw.checkpoint();
    it.recorder.begin_group(&it.rw, "trial");
    it.rw.erase_op(it.all("t.box")[0]);
    it.assert_in_step();
    let inner = it.rw.checkpoint();
    it.rw.erase_op(it.all("func.func")[1]);
    it.assert_in_step();
    it.rw.commit(inner);
    it.recorder.end_group(&it.rw);
    it.rw.rollback(outer);
    assert_eq!(it.text(), original);
    assert_eq!(
        it.page().tree(),
        "Input\ntrial *\n  Other changes *\n  Other changes *\nRolled back *\n"
    );
    assert_eq!(it.page().rows()[4]["undoesFrom"], 1);
}

#[test]
fn a_checkpoint_may_be_older_than_the_recording() {
    let mut it = Watched::new(TWO_FUNCTIONS);
    let checkpoint = it.rw.checkpoint();
    it.rw.erase_op(it.all("t.box")[0]);
    it.recorder.start(&mut it.rw, it.module, &Default::default());
    it.rw.rollback(checkpoint);
    it.assert_in_step();
}

#[test]
fn an_op_that_its_syntax_cannot_spell_is_generic() {
    let mut it = Watched::new("func.func @f(%c: i1) { scf.if %c {} return }");
    it.rw.set_operands(it.all("scf.if")[0], &[]);
    assert!(it.text().contains(r#""scf.if"() ({"#), "{}", it.text());
}

#[test]
fn a_new_op_in_a_long_function_is_two_changes() {
    let ops = (0..500).map(|number| format!("%{number} = \"t.make\"() : () -> i32\n"));
    let mut it = Watched::new(&format!("func.func @f() {{\n{}return }}", ops.collect::<String>()));
    let count = |it: &Watched| items(&it.page().data["changes"]).len();
    let (before, early) = (count(&it), it.all("t.make")[1]);
    it.rw.position_before(early);
    it.rw.create(OpState::like(&it.rw, early));
    // The op itself, and the link to it.
    assert_eq!(count(&it) - before, 2);
    it.assert_in_step();
}

#[test]
fn a_recording_goes_on_in_another_thread() {
    let Watched { mut rw, module, recorder } = Watched::new(TWO_FUNCTIONS);
    rw.remove_listener(&recorder);
    let recorder = Rc::into_inner(recorder).unwrap();
    let go_on = move || {
        let mut it = Watched { rw, module, recorder: Rc::new(recorder) };
        it.rw.add_listener(it.recorder.clone());
        it.rw.erase_op(it.all("t.box")[0]);
        it.assert_in_step();
    };
    std::thread::spawn(go_on).join().unwrap();
}
