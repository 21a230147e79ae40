// #[op_interface]
// trait Costed {
//     fn cycles(&self, ir: &Ir) -> u64;
// }

trait Costed: __CostedIsAttached {
    fn cycles(&self, ir: &Ir) -> u64;
}
#[doc(hidden)]
#[diagnostic::on_unimplemented(
    message = "`Costed` is not attached to `{Self}`, so `op.interface` would not find it",
    label = "put `#[attach]` on this `impl`",
    note = "for a type that is not an op, write `#[attach(none)]`"
)]
trait __CostedIsAttached {}
#[diagnostic::do_not_recommend]
impl<T: transform_ir::def::expansion::Attached<dyn Costed>> __CostedIsAttached for T {}
impl transform_ir::def::Interface for dyn Costed {
    const NAME: &'static ::core::primitive::str = "Costed";
}
transform_ir::def::expansion::inventory::submit! {
    transform_ir::def::InterfaceDef { name : "Costed", docs : "", module_path :
    ::core::module_path!(), is_implemented_by : transform_ir::OpName::implements:: < dyn
    Costed >, }
}
