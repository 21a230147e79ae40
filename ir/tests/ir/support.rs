use transform_ir::prelude::*;

pub fn parse(text: &str) -> (Rewriter, Op) {
    let mut rewriter = Rewriter::new();
    let module = parse_source(&mut rewriter, text, "input.mlir", ParseOptions::default()).unwrap();
    (rewriter, module)
}

pub fn find(ir: &Ir, root: Op, name: &str) -> Op {
    root.walk(ir).find(|op| op.name(ir).as_str() == name).unwrap()
}

pub fn generic_text(ir: &Ir, op: Op) -> String {
    let mut options = PrintOptions::default();
    options.generic = true;
    options.debug_info = true;
    print_op(ir, op, options)
}
