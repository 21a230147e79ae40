//! Syntax shared by the affine ops.

use transform_ir::prelude::*;

use super::ValueMap;
use crate::interfaces::flow;

/// Reads `(%dim, ..)[%symbol, ..]`, and checks the number of dimensions.
pub(super) fn parse_map_operands(p: &mut OpParser, num_dims: usize) -> ParseResult<Vec<Value>> {
    let start = p.position();
    let mut operands = p.parse_delimited_operands("(", ")")?;
    if operands.len() != num_dims {
        return Err(p.error_at(start, format!("expected {num_dims} dimension operands")));
    }
    if p.at("[") {
        operands.extend(p.parse_delimited_operands("[", "]")?);
    }
    p.resolve_each(&operands, Type::index())
}

/// Reads `#map(%dim, ..)[%symbol, ..]`.
pub(super) fn parse_applied_map(p: &mut OpParser) -> ParseResult<ValueMap> {
    let start = p.position();
    let map = p.parse_attribute()?.as_affine_map();
    let map = map.ok_or_else(|| p.error_at(start, "expected an affine map"))?;
    Ok(ValueMap { map, operands: parse_map_operands(p, map.num_dims())? })
}

/// Prints a map or set attribute, followed by what [`parse_map_operands`] reads.
pub(super) fn print_applied(p: &mut OpPrinter, attr: Attr, num_dims: usize, operands: &[Value]) {
    let (dims, symbols) = operands.split_at(num_dims);
    p.print_attribute(attr);
    flow::print_tuple(p, "", dims);
    if !symbols.is_empty() {
        p.write("[");
        p.print_values(symbols);
        p.write("]");
    }
}

/// Collects affine expressions that are written over SSA names, such as `%i + symbol(%n)`.
#[derive(Default)]
pub(super) struct InlineMap {
    dims: Vec<Operand>,
    symbols: Vec<Operand>,
    results: Vec<AffineExpr>,
}

impl InlineMap {
    /// Reads one more result.
    pub(super) fn parse_result(&mut self, p: &mut OpParser) -> ParseResult {
        let Self { dims, symbols, .. } = self;
        let result = p.parse_affine_expr_of_values(|operand, is_symbol| {
            let find =
                |known: &[Operand]| known.iter().position(|known| known.has_same_name(operand));
            match (find(dims), find(symbols)) {
                (Some(position), _) => AffineExpr::dim(position),
                (_, Some(position)) => AffineExpr::symbol(position),
                _ if is_symbol => {
                    symbols.push(operand);
                    AffineExpr::symbol(symbols.len() - 1)
                }
                _ => {
                    dims.push(operand);
                    AffineExpr::dim(dims.len() - 1)
                }
            }
        })?;
        self.results.push(result);
        Ok(())
    }

    pub(super) fn finish(mut self, p: &mut OpParser) -> ParseResult<ValueMap> {
        let map = AffineMap::new(self.dims.len(), self.symbols.len(), &self.results);
        self.dims.append(&mut self.symbols);
        Ok(ValueMap { map, operands: p.resolve_each(&self.dims, Type::index())? })
    }
}

/// A memref and its subscripts, read before the memref's type is known.
pub(super) struct Access {
    memref: Operand,
    subscripts: ValueMap,
}

impl Access {
    /// Reads `%memref[%i + 1, %j]`.
    pub(super) fn parse(p: &mut OpParser) -> ParseResult<Self> {
        let (memref, mut map) = (p.parse_operand()?, InlineMap::default());
        p.parse_list("[", "]", |p| map.parse_result(p))?;
        Ok(Self { memref, subscripts: map.finish(p)? })
    }

    /// Adds the memref and the operands of the subscripts to the op, and the map as `name`.
    pub(super) fn add_to(
        self,
        p: &mut OpParser,
        state: &mut OpState,
        ty: Type,
        name: &str,
    ) -> ParseResult {
        state.operands.push(p.resolve(self.memref, ty)?);
        state.operands.extend(self.subscripts.operands);
        state.set_attr(name, Attr::affine_map(self.subscripts.map));
        Ok(())
    }
}

/// Prints some results of `map` with the names of `operands` in place of its inputs.
pub(super) fn print_inline(
    p: &mut OpPrinter,
    results: &[AffineExpr],
    map: AffineMap,
    operands: &[Value],
) {
    let (dims, symbols) = operands.split_at(map.num_dims());
    p.print_list(results, |p, &result| p.print_affine_expr_of_values(result, dims, symbols));
}

/// Prints what [`Access::parse`] reads.
pub(super) fn print_access(p: &mut OpPrinter, memref: Value, map: AffineMap, operands: &[Value]) {
    p.print_value(memref);
    p.write("[");
    print_inline(p, map.results(), map, operands);
    p.write("]");
}
