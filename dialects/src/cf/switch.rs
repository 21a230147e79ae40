//! `cf.switch`.

use transform_ir::prelude::*;

use super::edge::{Edge, verify_edges};
use crate::arith::evaluate::Element;
use crate::arith::int::{Int, Sign};

/// Continues in the block of the case that equals an integer, or else in a default block.
#[op(name = "cf.switch", custom_syntax, no_create, traits(Pure, Terminator))]
pub struct Switch {
    #[operand]
    flag: AnyInteger,
    #[successor]
    default_dest: Block,
    #[operand]
    default_operands: Vec<AnyType>,
    #[successor]
    case_dests: Vec<Block>,
    /// The operands of all the cases, one case after another.
    #[operand]
    case_operands: Vec<AnyType>,
    /// A vector with the integer of each case.
    #[attr]
    case_values: Option<Attr>,
    /// How many operands each case has.
    #[attr]
    case_operand_segments: DenseI32,
}

/// The ways out of a switch.
pub(super) struct Table {
    pub(super) default: Edge,
    pub(super) cases: Vec<(Attr, Edge)>,
}

impl Table {
    pub(super) fn edge_for(&self, value: Attr) -> &Edge {
        self.cases.iter().find(|case| case.0 == value).map_or(&self.default, |case| &case.1)
    }

    /// Fills in all of a switch on `flag`.
    pub(super) fn write_to(&self, state: &mut OpState, flag: Value, ty: Type) {
        let edges = || self.cases.iter().map(|case| &case.1);
        state.successors.push(self.default.target);
        state.successors.extend(edges().map(|edge| edge.target));
        let case_operands: Vec<Value> = edges().flat_map(|edge| &edge.operands).copied().collect();
        state.set_operand_fields(&[&[flag], &self.default.operands, &case_operands]);
        let counts: Vec<i32> = edges().map(|edge| edge.operands.len() as i32).collect();
        state.set(Switch::CASE_OPERAND_SEGMENTS_ATTR, counts);
        let values: Vec<Attr> = self.cases.iter().map(|case| case.0).collect();
        if !values.is_empty() {
            state.set(
                Switch::CASE_VALUES_ATTR,
                Attr::dense(Type::vector(&[values.len() as i64], ty), &values),
            );
        }
    }
}

impl Switch {
    /// Creates a switch whose cases pass no operands.
    pub fn build(rw: &mut Rewriter, flag: Value, default: Block, cases: &[(i64, Block)]) -> Self {
        let ty = flag.ty(rw);
        let cases =
            cases.iter().map(|&(value, target)| (Attr::integer(ty, value), Edge::new(target, &[])));
        Self::from_table(
            rw,
            flag,
            &Table { default: Edge::new(default, &[]), cases: cases.collect() },
        )
    }

    pub(super) fn from_table(rw: &mut Rewriter, flag: Value, table: &Table) -> Self {
        let mut state = OpState::new(Self::op_name(), rw.location());
        table.write_to(&mut state, flag, flag.ty(rw));
        Self::from_op_unchecked(rw.create(state))
    }

    /// The default edge, and then that of each case.
    pub(super) fn edges(self, ir: &Ir) -> Vec<Edge> {
        let Some(Table { default, cases }) = self.table(ir) else { return Vec::new() };
        [default].into_iter().chain(cases.into_iter().map(|case| case.1)).collect()
    }

    /// `None` if the attributes do not describe the successors and operands.
    pub(super) fn table(self, ir: &Ir) -> Option<Table> {
        let (targets, counts) = (self.case_dests(ir), self.case_operand_segments(ir));
        let values = match self.case_values(ir) {
            Some(values) if values.ty()?.num_elements() == Some(targets.len() as i64) => {
                values.dense_elements()?
            }
            Some(_) => return None,
            None => Vec::new(),
        };
        let mut operands = self.case_operands(ir);
        let edges = targets.iter().zip(counts).map(|(&target, &count)| {
            Some(Edge::new(target, operands.split_off(..usize::try_from(count).ok()?)?))
        });
        let cases: Vec<_> = values.into_iter().zip(edges.collect::<Option<Vec<_>>>()?).collect();
        let is_complete =
            cases.len() == targets.len() && counts.len() == targets.len() && operands.is_empty();
        is_complete.then(|| Table {
            default: Edge::new(self.default_dest(ir), self.default_operands(ir)),
            cases,
        })
    }
}

/// Parses `: ^block(%a, %b : i32, i32)`.
fn parse_edge(p: &mut OpParser) -> ParseResult<Edge> {
    p.expect(":")?;
    let mut edge = Edge::new(p.parse_successor()?, &[]);
    if p.eat("(") {
        let operands = p.parse_operands()?;
        p.expect(":")?;
        let types = p.parse_type_list()?;
        edge.operands = p.resolve_all(&operands, &types)?;
        p.expect(")")?;
    }
    Ok(edge)
}

fn print_edge(p: &mut OpPrinter, edge: &Edge) {
    p.write(": ");
    p.print_successor(edge.target);
    if !edge.operands.is_empty() {
        p.write("(");
        p.print_values(&edge.operands);
        p.write(" : ");
        p.print_value_types(&edge.operands);
        p.write(")");
    }
}

/// Parses the integer of a case, which may be spelt signed or unsigned whatever its type.
fn parse_case_value(p: &mut OpParser, ty: Type) -> ParseResult<Attr> {
    if !matches!(p.peek_byte(), b'0'..=b'9' | b'-') {
        return Err(p.error("expected integer value"));
    }
    let start = p.position();
    let value = p.parse_attribute_of_type(Type::integer(ty.bit_width().unwrap_or(64)))?;
    Int::read(value)
        .and_then(|value| value.write(ty))
        .ok_or_else(|| p.error_at(start, "expected integer value"))
}

impl Syntax for Switch {
    fn parse(p: &mut OpParser, state: &mut OpState) -> ParseResult {
        let flag = p.parse_operand()?;
        let ty = p.parse_colon_type()?;
        if !ty.is_integer() {
            return Err(p.op_error(format_args!("expected an integer type, but got '{ty}'")));
        }
        let flag = p.resolve(flag, ty)?;
        p.expect(",")?;
        p.expect("[")?;
        p.expect_keyword("default")?;
        let mut table = Table { default: parse_edge(p)?, cases: Vec::new() };
        while p.eat(",") {
            table.cases.push((parse_case_value(p, ty)?, parse_edge(p)?));
        }
        p.expect("]")?;
        table.write_to(state, flag, ty);
        p.parse_attr_dict(state)
    }

    fn print(&self, p: &mut OpPrinter) {
        let ir = p.ir();
        let Some(table) = self.table(ir) else { return };
        p.write(" ");
        p.print_value(self.flag(ir));
        p.write(" : ");
        p.print_type(self.flag(ir).ty(ir));
        p.write(", [");
        p.newline();
        p.write("  default");
        print_edge(p, &table.default);
        for (value, edge) in &table.cases {
            p.write(",");
            p.newline();
            write!(
                p,
                "  {}",
                Int::read(*value).map(|value| value.value(Sign::Unsigned)).unwrap_or_default()
            );
            print_edge(p, edge);
        }
        if !table.cases.is_empty() {
            p.newline();
        }
        p.write("]");
        let (segments, values) = (Self::CASE_OPERAND_SEGMENTS_ATTR, Self::CASE_VALUES_ATTR);
        p.print_attr_dict(**self, &[segments.name(), values.name(), OpState::OPERAND_SEGMENTS]);
    }
}

impl Verify for Switch {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        let Some(Table { cases, .. }) = self.table(ir) else {
            return Err(self.error(
                ir,
                "expects one case value and one group of operands for each case destination",
            ));
        };
        let ty = self.flag(ir).ty(ir);
        ensure!(
            cases.iter().all(|case| case.0.ty() == Some(ty)),
            self,
            ir,
            "expects case values of the flag's type, '{ty}'"
        );
        verify_edges(ir, **self, &self.edges(ir))
    }
}
