//! The files under `examples/` do what their headers say.

use crate::Folder;

#[test]
fn the_matmul_layer_ends_up_in_one_parallel_loop() {
    let folder = Folder::new();
    folder.write("layer.mlir", include_str!("../../examples/matmul_layer.mlir"));
    let run =
        folder.run(&["layer.mlir", "--transform-interpreter", "--erase-schedule"]).succeeded();
    let is_of_interest = |word: &&str| word.starts_with("linalg.") || word.starts_with("scf.for");
    let ops: Vec<&str> = run.stdout.split_whitespace().filter(is_of_interest).collect();
    let expected =
        "scf.forall linalg.broadcast scf.for linalg.matmul linalg.max scf.forall.in_parallel";
    assert_eq!(ops.join(" "), expected);
    assert!(run.stdout.contains("tensor<32x16xf32>, tensor<16x64xf32>"), "{}", run.stdout);
}
