//! Calling a function from Rust, and the limits of a run.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use transform_evaluator::prelude::*;
use transform_ir::prelude::*;

use crate::{compile, main_of};

const SCALE: &str = "func.func @scale(%buffer: memref<?xi16>, %factor: i16) -> tensor<?xi16> {
  %old = bufferization.to_tensor %buffer : memref<?xi16> to tensor<?xi16>
  linalg.map ins(%buffer : memref<?xi16>) outs(%buffer : memref<?xi16>) (%x: i16, %o: i16) {
    %y = arith.muli %x, %factor : i16
    linalg.yield %y : i16
  }
  return %old : tensor<?xi16>
}";

const ENDLESS: &str = "func.func @main() { cf.br ^again  ^again: cf.br ^again }";

#[test]
fn buffers_go_in_and_out_as_bytes() {
    let i16 = Type::integer(16);
    let array = Array::from_bytes(&[2], i16, &[1, 0, 255, 255]).unwrap();
    let returned = compile(SCALE)
        .call("scale", vec![array.into(), 3_i16.into()], &Default::default())
        .unwrap();
    let bytes = |datum: &Datum| datum.array().unwrap().to_bytes(i16).unwrap();
    assert_eq!(bytes(&returned.results[0]), [1, 0, 255, 255]);
    assert_eq!(bytes(returned.buffers[0].as_ref().unwrap()), [3, 0, 253, 255]);
    assert!(returned.buffers[1].is_none());
}

#[test]
fn arguments_that_do_not_fit_are_refused() {
    let program = compile(SCALE);
    let row = || Datum::from(Array::new(&[1], vec![1_i16.into()]));
    let matrix = Datum::from(Array::new(&[1, 1], vec![1_i16.into()]));
    for (function, arguments, message) in [
        ("scale", vec![], "@scale takes 2 arguments, but is given 0"),
        ("scale", vec![matrix, 1_i16.into()], "@scale takes a 'memref<?xi16>' as argument 0"),
        ("scale", vec![row(), (-1_i64).into()], "@scale takes a 'i16' as argument 1"),
        ("other", vec![], "the program defines no function @other; it defines @scale"),
    ] {
        let fault = program.call(function, arguments, &Default::default()).unwrap_err();
        assert_eq!((fault.kind(), fault.to_string().as_str()), (FaultKind::BadCall, message));
    }
}

#[test]
fn a_run_on_another_thread_can_be_cancelled() {
    let (program, polls) = (compile(ENDLESS), AtomicUsize::new(0));
    let mut options = EvaluationOptions::default();
    options.is_cancelled = Some(Arc::new(move || polls.fetch_add(1, Ordering::Relaxed) >= 2));
    let run = std::thread::spawn(move || {
        [program.call("main", vec![], &options).err(), program.compare(&program, &options).err()]
    });
    for fault in run.join().unwrap() {
        assert_eq!(fault.unwrap().kind(), FaultKind::Cancelled);
    }
}

#[test]
fn runaway_programs_end() {
    let mut options = EvaluationOptions::default();
    (options.max_steps, options.max_memory) = (200_000, 1 << 20);
    let kind = |text: &str| compile(text).call("main", vec![], &options).unwrap_err().kind();
    assert_eq!(kind(ENDLESS), FaultKind::StepLimit);
    assert_eq!(
        kind("func.func @main() { call @main() : () -> ()  return }"),
        FaultKind::MemoryLimit
    );
    assert_eq!(
        kind(&main_of("%t = tensor.empty() : tensor<4000000000x4000000000xi8>")),
        FaultKind::MemoryLimit
    );
    let hoard = "affine.for %i = 0 to 1000 { %m = memref.alloc() : memref<100xi8> }";
    assert_eq!(kind(&main_of(hoard)), FaultKind::MemoryLimit);
    let tidy = hoard.replace("alloc()", "alloca()");
    assert!(compile(&main_of(&tidy)).call("main", vec![], &options).is_ok());
}

/// A copy for each update would take a million steps.
#[test]
fn a_tensor_is_updated_in_place_unless_its_old_value_is_needed() {
    let program = compile(&main_of(
        "%n = arith.constant 1000 : index
         %zeros = tensor.splat %c0 : tensor<1000xindex>
         %r = scf.for %i = %c0 to %n step %c1 iter_args(%t = %zeros) -> tensor<1000xindex> {
           %is_late = arith.cmpi sgt, %i, %c2 : index
           %u = scf.if %is_late -> tensor<1000xindex> {
             %v = tensor.insert %i into %t[%i] : tensor<1000xindex>
             scf.yield %v : tensor<1000xindex>
           } else {
             scf.yield %t : tensor<1000xindex>
           }
           scf.yield %u : tensor<1000xindex>
         }
         scf.for %i = %c0 to %c2 step %c1 {
           %old = tensor.extract %r[%c9] : tensor<1000xindex>
           %w = tensor.insert %i into %r[%c9] : tensor<1000xindex>
           vector.print %old : index
         }
         %zero = tensor.extract %zeros[%c9] : tensor<1000xindex>
         vector.print %zero : index",
    ));
    let returned = program.call("main", vec![], &Default::default()).unwrap();
    assert_eq!(returned.printed, "9\n9\n0\n");
    assert!(returned.steps < 20_000, "{} steps", returned.steps);
}

#[test]
fn deep_nests_and_calls_fit_a_small_stack() {
    let nest = format!(
        "{} vector.print %c7 : index {}",
        "scf.for %i = %c0 to %c1 step %c1 {".repeat(900),
        "}".repeat(900)
    );
    let nest = (0..900).fold(nest, |text, level| text.replacen("%i =", &format!("%i{level} ="), 1));
    assert_eq!(
        compile(&main_of(&nest)).call("main", vec![], &Default::default()).unwrap().printed,
        "7\n"
    );
    let endless = compile("func.func @main() { call @main() : () -> ()  return }");
    let fault = endless.call("main", vec![], &Default::default()).unwrap_err();
    assert!(fault.to_string().ends_with("goes past the limit of 10000 nested calls"), "{fault}");
}
