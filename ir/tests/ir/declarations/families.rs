use transform_ir::prelude::*;

use super::{assert_rejected, assert_round_trips, read};

/// Moves the bits of an integer.
#[op(format = "$input attr-dict `:` type($input)", same_type(input, result), traits(Pure))]
#[members(
    /// Toward the sign.
    Left(name = "family.left", widest = 32),
    Right(name = "family.right"),
    Rotate(name = "family.rotate", format = "$input `by` $count attr-dict `:` type($input)", traits(Commutative)) {
        #[attr]
        count: i64,
    },
)]
struct Shift {
    #[operand]
    input: AnyInteger,
    #[result]
    result: AnyInteger,
    #[constant(default = 16)]
    widest: u32,
}

impl Verify for Shift {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        let widest = *self.widest();
        let fits = self.input(ir).ty(ir).bit_width() <= Some(widest) || self.is::<Rotate>(ir);
        ensure!(fits, self, ir, "takes at most {widest} bits");
        Ok(())
    }
}

impl Fold for Rotate {
    fn fold(&self, rw: &mut Rewriter, _: &[Option<Attr>]) -> FoldResult {
        (self.count(rw) == 0).then(|| self.input(rw)).into()
    }
}

#[op_interface]
trait Width {
    fn width(&self) -> u32;
}

#[attach]
impl Width for Shift {
    fn width(&self) -> u32 {
        *self.widest()
    }
}

#[for_ops(Shift::*, Module)]
impl Named for Self {
    const SHORT: &'static str = Self::NAME;
}

trait Named {
    const SHORT: &'static str;
}

#[test]
fn members_inherit_what_they_do_not_state() {
    assert_round_trips(&["%0 = family.left %arg0 : i32", "%0 = family.rotate %arg0 by 3 : i32"]);
    assert_eq!(Left::op_name().def().docs, "Toward the sign.");
    assert_eq!(Right::op_name().def().docs, "Moves the bits of an integer.");
    let rotate = Rotate::op_name();
    assert!(rotate.has_trait(Trait::Pure) && rotate.has_trait(Trait::Commutative));
    assert!(!Left::op_name().has_trait(Trait::Commutative));
}

#[test]
fn members_have_the_hooks_and_interfaces_of_the_family() {
    assert_rejected("%0 = family.right %arg0 : i32", "takes at most 16 bits");
    assert!(Rotate::op_name().can_fold() && !Left::op_name().can_fold());
    let (rw, op) = read("%0 = family.left %arg0 : i32").unwrap();
    assert_eq!(op.interface::<dyn Width>(&rw).unwrap().width(), 32);
    assert!(!Module::op_name().implements::<dyn Width>());
}

#[test]
fn the_family_is_a_view_of_any_member() {
    let (mut rw, op) = read("%0 = family.rotate %arg0 by 3 : i32").unwrap();
    let shift = op.result(&rw, 0).defined_by::<Shift>(&rw).unwrap();
    assert_eq!(shift, op.cast::<Rotate>(&rw).unwrap().into());
    let other = op.block(&rw).unwrap().argument(&rw, 1);
    shift.set_input(&mut rw, other);
    assert_eq!(op.operands(&rw), [other]);
    assert!(!op.parent_op(&rw).unwrap().is::<Shift>(&rw));
}

#[test]
fn an_impl_is_repeated_for_each_op() {
    assert_eq!([Right::SHORT, Module::SHORT], ["family.right", "builtin.module"]);
}
