//! What a comparison calls the same, what it calls different, and what it leaves open.

use transform_evaluator::prelude::*;

use crate::compile;

/// The verdict on two bodies of `@f`, as the first line that a user would read.
#[track_caller]
fn verdict_between(signatures: [&str; 2], bodies: [&str; 2]) -> String {
    let constants: String =
        (0..5).map(|n| format!("%c{n} = arith.constant {n} : index ")).collect();
    let [before, after] = [0, 1].map(|side| {
        let (signature, body) = (signatures[side], bodies[side]);
        compile(&format!("memref.global @g : memref<i32> = dense<0>\nfunc.func @f{signature} {{ {constants}\n{body} }}"))
    });
    let mut options = EvaluationOptions::default();
    options.max_steps = 4_000_000;
    match before.compare(&after, &options).unwrap().functions.remove(0).1 {
        Verdict::Same { limit: None, .. } => "same".to_owned(),
        Verdict::Same { limit: Some(warning), .. } | Verdict::Skipped(warning) => {
            warning.message().to_owned()
        }
        Verdict::Differs(error) => {
            let notes = error.notes().iter().map(|note| note.message());
            [error.message()].into_iter().chain(notes).collect::<Vec<_>>().join("\n")
        }
    }
}

#[track_caller]
fn check(signature: &str, before: &str, after: &str, expected: &[&str]) {
    let verdict = verdict_between([signature; 2], [before, after]);
    assert!(expected.iter().all(|part| verdict.contains(part)), "{verdict}");
    assert_eq!(verdict == "same", expected == SAME, "{verdict}");
}

const SAME: &[&str] = &["same"];

#[test]
fn extreme_and_negative_integers_are_tried() {
    let signature = "(%x: i32) -> i32";
    let two = "%two = arith.constant 2 : i32  %one = arith.constant 1 : i32";
    let halved = format!("{two} %y = arith.divsi %x, %two : i32  return %y : i32");
    let shifted = format!("{two} %y = arith.shrsi %x, %one : i32  return %y : i32");
    check(
        signature,
        &halved,
        &shifted,
        &["differ: result 0 is 0 before and -1 after", "argument 0 = -1 : i32"],
    );
    let there_and_back = format!(
        "{two} %d = arith.muli %x, %two : i32  %y = arith.divsi %d, %two : i32  return %y : i32"
    );
    check(signature, &there_and_back, "return %x : i32", &["differ"]);
    // With the promise, an input that overflows does not count. Making the promise is a difference.
    let promised = there_and_back.replace("%x, %two", "%x, %two overflow<nsw>");
    check(signature, &promised, "return %x : i32", SAME);
    check(signature, "return %x : i32", &promised, &["and poison after"]);
}

/// Sums the elements of `%t` from `first`, by `step`, at the index that `index` makes of `%i`.
fn sum(first: &str, index: &str, element: &str) -> String {
    format!(
        "%n = tensor.dim %t, %c0 : tensor<?x{element}>
         %r = scf.for %i = {first} to %n step %c1 iter_args(%s = %init) -> {element} {{
           %j = affine.apply affine_map<(i)[n] -> ({index})>(%i)[%n]
           %x = tensor.extract %t[%j] : tensor<?x{element}>
           %square = arith.mulf %x, %x : {element}
           %u = arith.addf %s, %square : {element}
           scf.yield %u : {element}
         }}
         return %r : {element}"
    )
}

#[test]
fn a_reordered_sum_is_the_same_and_no_more() {
    for ty in ["bf16", "f32", "f64", "f128"] {
        let signature = format!("(%t: tensor<?x{ty}>, %init: {ty}) -> {ty}");
        check(&signature, &sum("%c0", "i", ty), &sum("%c0", "n - 1 - i", ty), SAME);
        check(&signature, &sum("%c0", "i", ty), &sum("%c1", "i", ty), &["differ", "of shape [1]"]);
    }
    let signature = "(%x: f32) -> f32";
    let through_half =
        "%h = arith.truncf %x : f32 to f16  %y = arith.extf %h : f16 to f32  return %y : f32";
    check(signature, "return %x : f32", through_half, &["differ"]);
    let nearly =
        "%k = arith.constant 1.000001 : f32  %y = arith.mulf %x, %k : f32  return %y : f32";
    check(signature, "return %x : f32", nearly, &["differ"]);
    let maximum =
        "%z = arith.constant 0.0 : f32  %y = arith.maximumf %x, %z : f32  return %y : f32";
    check(
        signature,
        maximum,
        &maximum.replace("maximumf", "maxnumf"),
        &["is NaN before and 0.0 after"],
    );
}

#[test]
fn sizes_that_have_to_agree_are_found() {
    let t = "tensor<?x?xi32>";
    let signature = format!("(%a: {t}, %b: {t}, %c: {t}, %d: tensor<?x13xi32>, %e: {t}) -> {t}");
    let chain = format!(
        "%p = linalg.matmul ins(%a, %b : {t}, {t}) outs(%c : {t}) -> {t}
         %r = linalg.matmul ins(%p, %d : {t}, tensor<?x13xi32>) outs(%e : {t}) -> {t}
         return %r : {t}"
    );
    check(&signature, &chain, &chain, SAME);
    check(&signature, &chain, &chain.replace("ins(%p,", "ins(%c,"), &["differ: element [0, "]);
}

#[test]
fn an_empty_loop_and_a_partial_tile_are_tried() {
    let signature = "(%x: index, %n: index) -> index";
    let quotient = "%q = arith.divui %x, %n : index";
    let repeat = |before: &str, inside: &str, upper: &str| {
        format!(
            "{before} %r = scf.for %i = %c0 to {upper} step %c1 iter_args(%s = %c0) -> index {{
               {inside} %t = arith.addi %s, %q : index  scf.yield %t : index
             }} return %r : index"
        )
    };
    let original = repeat("", quotient, "%n");
    check(
        signature,
        &original,
        &repeat(quotient, "", "%n"),
        &["divides by zero", "argument 1 = 0 : index"],
    );
    check(signature, &repeat(quotient, "", "%n"), &original, SAME);
    let whole_tiles =
        "%tile = arith.constant 100 : index  %over = arith.cmpi sgt, %n, %tile : index
                       %m = arith.select %over, %tile, %n : index";
    check(signature, &original, &repeat(whole_tiles, quotient, "%m"), &["differ"]);
}

#[test]
fn buffers_overlap_unless_they_are_declared_distinct() {
    let (load, store) =
        ("%x = memref.load %a[%c1] : memref<2xi8>", "memref.store %v, %b[%c0] : memref<2xi8>");
    let (before, after) =
        (format!("{load} {store} return %x : i8"), format!("{store} {load} return %x : i8"));
    let signature = "(%a: memref<2xi8>, %b: memref<2xi8>, %v: i8) -> i8";
    check(
        signature,
        &before,
        &after,
        &["differ", "over the buffer of argument 0 from its element 1"],
    );
    check(&signature.replacen(">", "> {llvm.noalias}", 1), &before, &after, SAME);
    let promise = "%d:2 = memref.distinct_objects %a, %b : memref<2xi8>, memref<2xi8>";
    check(signature, &format!("{promise} {before}"), &after, SAME);
}

#[test]
fn buffers_globals_and_printing_count() {
    let signature = "(%m: memref<?xi32, strided<[?], offset: ?>>, %v: i32)";
    let store = "memref.store %v, %m[%c1] : memref<?xi32, strided<[?], offset: ?>>  return";
    check(signature, store, "return", &["element [1] of argument 0 is"]);
    let free = "memref.dealloc %m : memref<?xi32, strided<[?], offset: ?>>  return";
    check(signature, "return", free, &["argument 0 can be read before"]);
    let global =
        "%g = memref.get_global @g : memref<i32>  memref.store %v, %g[] : memref<i32>  return";
    check(signature, "return", global, &["@g is 0 before"]);
    check(signature, "vector.print %v : i32  return", "return", &["printed line 1"]);
    let ignores_strides = "%d = memref.reinterpret_cast %m to offset: [0], sizes: [2], strides: [1]
                             : memref<?xi32, strided<[?], offset: ?>> to memref<2xi32>
                           memref.store %v, %d[%c1] : memref<2xi32>  return";
    check(
        signature,
        store,
        ignores_strides,
        &["differ", "added to each dynamic offset and stride"],
    );
}

#[test]
fn a_global_may_have_been_changed_by_an_earlier_call() {
    let load = "%g = memref.get_global @g : memref<i32>  %v = memref.load %g[] : memref<i32>  return %v : i32";
    let first_value = "%v = arith.constant 0 : i32  return %v : i32";
    check("() -> i32", load, first_value, &["differ", "the globals hold other numbers"]);
}

#[test]
fn a_buffer_counts_if_its_tensor_is_only_read() {
    let storing = |value: &str| {
        format!(
            "%t = bufferization.to_tensor %m restrict writable : memref<4xi8> to tensor<4xi8>
             %e = tensor.extract %t[%c0] : tensor<4xi8>
             memref.store {value}, %m[%c0] : memref<4xi8>  return %e : i8"
        )
    };
    let signature = "(%m: memref<4xi8>, %x: i8, %y: i8) -> i8";
    check(signature, &storing("%x"), &storing("%y"), &["element [0] of argument 0 is"]);
}

#[test]
fn a_tensor_may_become_a_memref() {
    let on_tensor = "%u = tensor.insert %v into %t[%c0] : tensor<?xi8>  return %u : tensor<?xi8>";
    let on_buffer = "memref.store %v, %t[%c0] : memref<?xi8>  return %t : memref<?xi8>";
    let signatures = [
        "(%t: tensor<?xi8>, %v: i8) -> tensor<?xi8>",
        "(%t: memref<?xi8>, %v: i8) -> memref<?xi8>",
    ];
    assert_eq!(verdict_between(signatures, [on_tensor, on_buffer]), "same");
    assert!(
        verdict_between(signatures, [on_tensor, "return %t : memref<?xi8>"]).contains("differ")
    );
    let read_only = signatures[0].replacen(">", "> {bufferization.writable = false}", 1);
    assert!(
        verdict_between([&read_only, signatures[1]], [on_tensor, on_buffer])
            .contains("a buffer that is constant")
    );
}

#[test]
fn a_race_is_a_difference_only_if_it_is_new() {
    let signature = "(%m: memref<index>)";
    let store = "{ memref.store %i, %m[] : memref<index> } return";
    let (serial, parallel) = (
        format!("scf.for %i = %c0 to %c2 step %c1 {store}"),
        format!("scf.forall (%i) in (2) {store}"),
    );
    check(signature, &serial, &parallel, &["differ", "from their last iteration"]);
    check(signature, &parallel, &parallel, SAME);
}

#[test]
fn scalable_vectors_are_tried_at_several_lengths() {
    let last = "%s = vector.step : vector<[2]xindex>  %r = vector.reduction <maxsi>, %s : vector<[2]xindex> into index  return %r : index";
    check("() -> index", last, "return %c3 : index", &["is 1 before and 3 after", "vscale = 1"]);
    check("() -> index", last, "return %c1 : index", &["differ", "vscale = 2"]);
}

#[test]
fn a_vector_size_is_believed_only_of_the_callers_sizes() {
    let copy = |size: &str, t: &str| {
        format!(
            "%n = tensor.dim %a, %c0 : {t}  %k = vector.create_mask {size} : vector<2xi1>
             %v = vector.transfer_read %a[%c0], %c0, %k : {t}, vector<2xindex>
             %e = tensor.empty(%n) : tensor<?xindex>
             %r = vector.transfer_write %v, %e[%c0], %k : vector<2xindex>, tensor<?xindex>
             return %r : tensor<?xindex>"
        )
    };
    for (t, size, expected) in [
        ("tensor<?xindex>", "%n", "only for sizes that fit its vectors"),
        ("tensor<?xindex>", "%c1", "differ"),
        ("tensor<3xindex>", "%n", "differ"),
    ] {
        let original =
            format!("%r = tensor.cast %a : {t} to tensor<?xindex>  return %r : tensor<?xindex>");
        check(&format!("(%a: {t}) -> tensor<?xindex>"), &original, &copy(size, t), &[expected]);
    }
}

#[test]
fn what_did_not_run_is_never_the_same() {
    let unknown = "%no = arith.constant false  scf.if %no { \"other.op\"() : () -> () }  return";
    check("()", unknown, "return", &["skipped @f: 'other.op' op cannot be evaluated"]);
    check("()", "return", unknown, &["skipped @f: in the later program, 'other.op'"]);
    let undefined = "%q = arith.divui %n, %c0 : index";
    check(
        "(%n: index)",
        &format!("{undefined} return"),
        "return",
        &["no input was found on which it is defined"],
    );
    // It is defined when the loop is empty, which says nothing about the loop.
    let in_loop = format!("scf.for %i = %c0 to %n step %c1 {{ {undefined} }} return");
    check("(%n: index)", &in_loop, "return", &["no input was found on which it is defined"]);
    assert!(
        verdict_between(["(%n: index)", "()"], ["return"; 2])
            .contains("its number of arguments was 1")
    );
}

#[test]
fn a_loop_that_no_longer_ends_is_a_difference() {
    check("()", "return", "cf.br ^again  ^again: cf.br ^again", &["before it ends in"]);
}
