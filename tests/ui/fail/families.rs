use transform_runtime::prelude::*;

#[op(name = "my.shift")]
#[members(Left(name = "my.left"))]
struct Named {}

#[op]
#[members(Up(name = "my.up", cost = 1), Down(name = "my.down"))]
struct LacksConstant {
    #[constant]
    cost: u32,
}

#[op]
#[members(In(name = "my.in"))]
struct Twice {}

#[for_ops(Twice, In)]
impl Verify for Self {
    fn verify(&self, _: &Ir) -> VerifyResult {
        Ok(())
    }
}

#[op(custom_syntax)]
#[members(Out(name = "my.out"), Over(name = "my.over"))]
struct NoSyntax {}

#[for_ops(Up, Down)]
impl Up {}

#[op(name = "my.alone")]
struct Alone {
    #[constant]
    cost: u32,
}

#[op(name = "my.lists")]
struct Lists {
    #[mixed(operands = "sizes", constants = "static_sizes")]
    sizes: Vec<OpFoldResult>,
    #[mixed(operands = "steps", constants = "static_steps")]
    all_steps: Vec<i64>,
}

#[op(name = "my.copy")]
struct Copies {
    #[operand]
    steps: Vec<AnyType>,
    #[result(like = step)]
    copies: Vec<AnyType>,
}

fn main() {}
