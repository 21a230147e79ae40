//! Undefined behaviour is reported at the op that has it.

use transform_evaluator::prelude::*;

use crate::{compile, main_of};

/// Checks that the last line of `body` is the first to fail, with this message.
#[track_caller]
fn fails(body: &str, message: &str) {
    let fault = compile(&main_of(body)).call("main", vec![], &Default::default()).unwrap_err();
    assert_eq!(fault.kind(), FaultKind::Undefined, "{fault}");
    assert!(fault.to_string().contains(message), "{fault}");
    assert_eq!(fault.location().position().unwrap().1 as usize, 1 + body.trim().lines().count());
}

const BUFFER: &str = "%m = memref.alloc(%c4) : memref<?xindex>";
const UNDEFINED: &str =
    "%e = tensor.empty() : tensor<index>  %u = tensor.extract %e[] : tensor<index>";

#[test]
fn accesses_out_of_bounds() {
    for access in [
        "%x = memref.load %m[%c4] : memref<?xindex>",
        "memref.store %c0, %m[%c4] : memref<?xindex>",
        "%x = affine.load %m[%c2 * 2] : memref<?xindex>",
        "%x = memref.subview %m[%c2] [2] [2] : memref<?xindex> to memref<2xindex, strided<[2], offset: ?>>",
        "%x = vector.load %m[%c3] : memref<?xindex>, vector<2xindex>",
        "%x = vector.transfer_read %m[%c3], %c0 {in_bounds = [true]} : memref<?xindex>, vector<2xindex>",
    ] {
        fails(
            &format!("{BUFFER}\n{access}"),
            "out of bounds: index 4 in dimension 0, whose size is 4",
        );
    }
    let wider = "%w = memref.reinterpret_cast %m to offset: [0], sizes: [9], strides: [1] : memref<?xindex> to memref<9xindex>";
    fails(
        &format!("{BUFFER} {wider}\n%x = memref.load %w[%c5] : memref<9xindex>"),
        "position 5 of a buffer of 4",
    );
    fails(
        "%t = tensor.empty(%c2) : tensor<?xi8>\n%x = tensor.extract %t[%c2] : tensor<?xi8>",
        "out of bounds",
    );
}

#[test]
fn shapes_and_layouts_that_are_not_what_the_types_say() {
    fails(
        &format!("{BUFFER}\n%x = memref.cast %m : memref<?xindex> to memref<5xindex>"),
        "the shape [4] where it needs [5]",
    );
    let part = "%p = memref.subview %m[%c1] [2] [1] : memref<?xindex> to memref<2xindex, strided<[1], offset: ?>>";
    let cast = "%x = memref.cast %p : memref<2xindex, strided<[1], offset: ?>> to memref<2xindex>";
    fails(&format!("{BUFFER} {part}\n{cast}"), "an offset of 1 where its type says 0");
    let copy = "linalg.copy ins(%m : memref<?xindex>) outs(%n : memref<?xindex>)";
    fails(
        &format!("{BUFFER} %n = memref.alloc(%c5) : memref<?xindex>\n{copy}"),
        "a size of 5 where it needs 4",
    );
}

#[test]
fn buffers_that_are_gone() {
    let freed = format!("{BUFFER}\nmemref.dealloc %m : memref<?xindex>");
    fails(
        &format!("{freed}\nmemref.store %c0, %m[%c0] : memref<?xindex>"),
        "uses a buffer after it was freed",
    );
    fails(
        &format!("{freed}\nmemref.dealloc %m : memref<?xindex>"),
        "frees a buffer after it was freed",
    );
    // Many buffers later, another has taken its place.
    let churn = "affine.for %i = 0 to 5000 { %t = memref.alloca() : memref<4xindex> }";
    fails(
        &format!("{freed} {churn}\n%x = memref.load %m[%c0] : memref<?xindex>"),
        "after it was freed",
    );
    fails(
        "%s = memref.alloca() : memref<i8>\nmemref.dealloc %s : memref<i8>",
        "frees a buffer on the stack",
    );
    let escaped = "%s = memref.alloca_scope -> memref<i8> { %a = memref.alloca() : memref<i8>  memref.alloca_scope.return %a : memref<i8> }";
    fails(&format!("{escaped}\n%x = memref.load %s[] : memref<i8>"), "after it was freed");
}

#[test]
fn divisions() {
    for op in ["divsi", "divui", "ceildivsi", "ceildivui", "floordivsi", "remsi", "remui"] {
        fails(&format!("%x = arith.{op} %c1, %c0 : index"), "divides by zero");
    }
    fails("%x = affine.apply affine_map<()[a, b] -> (a mod b)>()[%c1, %c0]", "divides by zero");
    let ends = "%least = arith.constant -128 : i8  %minus_one = arith.constant -1 : i8";
    fails(
        &format!("{ends}\n%x = arith.divsi %least, %minus_one : i8"),
        "the least signed integer by -1",
    );
    fails("scf.for %i = %c0 to %c1 step %c0 {}", "would never end");
}

#[test]
fn undefined_values_spread_until_something_depends_on_them() {
    let spread =
        format!("{UNDEFINED} %v = arith.addi %u, %c1 : index  %b = arith.cmpi eq, %v, %c0 : index");
    fails(&format!("{spread}\nscf.if %b {{}}"), "an undefined value as a condition");
    fails(
        &format!("{spread}\n%x = arith.divui %c1, %v : index"),
        "an undefined value as a divisor",
    );
    fails(
        &format!("{spread} {BUFFER}\n%x = memref.load %m[%v] : memref<?xindex>"),
        "an undefined value as an index",
    );
    fails(
        &format!("{spread}\nvector.print %v : index"),
        "an undefined value as something to print",
    );

    let harmless = format!(
        "{spread} %zero = arith.andi %v, %c0 : index  %no = arith.constant false
        %x = arith.select %no, %v, %zero : index  vector.print %x : index"
    );
    assert_eq!(
        compile(&main_of(&harmless)).call("main", vec![], &Default::default()).unwrap().printed,
        "0\n"
    );
}

#[test]
fn broken_promises_give_poison() {
    let operands = "%big = arith.constant 100 : i8  %nine = arith.constant 9 : i8  %far = arith.constant 300.0 : f32";
    for op in [
        "arith.addi %big, %big overflow<nsw> : i8",
        "arith.subi %nine, %big overflow<nuw> : i8",
        "arith.shli %big, %nine : i8",
        "arith.divsi %big, %nine exact : i8",
        "arith.fptosi %far : f32 to i8",
        "ub.poison : i8",
    ] {
        // Unlike an undefined value, poison survives a product with zero.
        let text = format!(
            "{operands} %p = {op}  %zero = arith.constant 0 : i8  %x = arith.muli %p, %zero : i8\nvector.print %x : i8"
        );
        fails(&text, "uses poison");
    }
}

#[test]
fn leaks_are_found_on_request() {
    let program = compile(
        "func.func @f() -> memref<i8> {
           %kept = memref.alloc() : memref<i8>
           %lost = memref.alloc() : memref<i8>
           %freed = memref.alloc() : memref<i8>
           %yes = arith.constant true
           %owned = bufferization.dealloc (%freed, %freed, %kept : memref<i8>, memref<i8>, memref<i8>)
             if (%yes, %yes, %yes) retain (%kept : memref<i8>)
           cf.assert %owned, \"the retained buffer is owned\"
           return %kept : memref<i8>
         }",
    );
    let mut options = EvaluationOptions::default();
    assert!(program.call("f", vec![], &options).is_ok());
    options.check_leaks = true;
    let fault = program.call("f", vec![], &options).unwrap_err();
    assert_eq!(fault.to_string(), "@f leaks the buffer that is allocated here");
    assert_eq!((fault.kind(), fault.location().position().unwrap().1), (FaultKind::Leak, 3));
}
