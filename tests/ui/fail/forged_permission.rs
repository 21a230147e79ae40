//! Only a declaration can allow an op to modify the payload.

struct Forged;

impl transform_runtime::MayModify for Forged {}

fn main() {}
