//! Affine expressions, maps and sets.

use rustc_hash::FxHashMap;

use crate::builtin::{AffineExpr, AffineMap, AffineOperator, IntegerSet};
use crate::text::{ParseResult, Parser};

type ValueReader<'a, 's> = dyn FnMut(&mut Parser<'s>, bool) -> ParseResult<AffineExpr> + 'a;

/// The dimensions and symbols that a map or set declares.
#[derive(Default)]
struct Inputs<'s> {
    names: FxHashMap<&'s str, AffineExpr>,
    num_dims: usize,
    num_symbols: usize,
}

/// How an expression names its variables.
enum Variables<'a, 's> {
    Declared(&'a Inputs<'s>),
    Values(&'a mut ValueReader<'a, 's>),
}

impl<'s> Parser<'s> {
    /// Reads `(dims)[symbols] -> (results)`.
    pub fn parse_affine_map(&mut self) -> ParseResult<AffineMap> {
        let inputs = self.parse_affine_inputs()?;
        self.expect("->")?;
        let results =
            self.parse_list("(", ")", |p| p.parse_sum(&mut Variables::Declared(&inputs)))?;
        Ok(AffineMap::new(inputs.num_dims, inputs.num_symbols, &results))
    }

    /// Reads `(dims)[symbols] : (constraints)`.
    pub fn parse_integer_set(&mut self) -> ParseResult<IntegerSet> {
        let inputs = self.parse_affine_inputs()?;
        self.expect(":")?;
        let mut constraints = self.parse_list("(", ")", |p| p.parse_constraint(&inputs))?;
        if constraints.is_empty() {
            constraints.push((0.into(), true));
        }
        let (constraints, equalities): (Vec<_>, Vec<_>) = constraints.into_iter().unzip();
        Ok(IntegerSet::new(inputs.num_dims, inputs.num_symbols, &constraints, &equalities))
    }

    /// Reads an expression over SSA values.
    ///
    /// `read_value` reads each `%name`, and is told whether it stands in `symbol(..)`.
    pub fn parse_affine_expr_with(
        &mut self,
        read_value: &mut dyn FnMut(&mut Parser<'s>, bool) -> ParseResult<AffineExpr>,
    ) -> ParseResult<AffineExpr> {
        self.parse_sum(&mut Variables::Values(read_value))
    }

    fn parse_affine_inputs(&mut self) -> ParseResult<Inputs<'s>> {
        let mut inputs = Inputs::default();
        inputs.num_dims = self.declare_inputs("(", ")", &mut inputs, AffineExpr::dim)?;
        if self.at("[") {
            inputs.num_symbols = self.declare_inputs("[", "]", &mut inputs, AffineExpr::symbol)?;
        }
        Ok(inputs)
    }

    fn declare_inputs(
        &mut self,
        open: &str,
        close: &str,
        inputs: &mut Inputs<'s>,
        variable: fn(usize) -> AffineExpr,
    ) -> ParseResult<usize> {
        let mut count = 0;
        self.parse_delimited(open, close, |p| {
            let name = p.peek_keyword().ok_or_else(|| p.wrong_token("expected bare identifier"))?;
            if inputs.names.insert(name, variable(count)).is_some() {
                return Err(p.error(format_args!("redefinition of identifier '{name}'")));
            }
            p.advance(name.len());
            count += 1;
            Ok(())
        })?;
        Ok(count)
    }

    fn parse_constraint(&mut self, inputs: &Inputs<'s>) -> ParseResult<(AffineExpr, bool)> {
        let lhs = self.parse_sum(&mut Variables::Declared(inputs))?;
        let relation = self.peek_byte();
        if !((self.eat(">") || self.eat("<") || self.eat("=")) && self.eat("=")) {
            return Err(self.error("expected '==', '>=' or '<=' in an affine constraint"));
        }
        let rhs = self.parse_sum(&mut Variables::Declared(inputs))?;
        Ok((if relation == b'<' { rhs - lhs } else { lhs - rhs }, relation == b'='))
    }

    fn parse_sum(&mut self, variables: &mut Variables<'_, 's>) -> ParseResult<AffineExpr> {
        let mut sum = self.parse_product(variables)?;
        loop {
            sum = if self.eat("+") {
                sum + self.parse_product(variables)?
            } else if self.eat("-") {
                sum - self.parse_product(variables)?
            } else {
                return Ok(sum);
            };
            self.reach(sum.depth())?;
        }
    }

    fn parse_product(&mut self, variables: &mut Variables<'_, 's>) -> ParseResult<AffineExpr> {
        use AffineOperator::{CeilDiv, FloorDiv, Mod, Mul};
        let mut product = self.parse_affine_operand(variables)?;
        loop {
            let start = self.position();
            let keyword = [FloorDiv, CeilDiv, Mod]
                .into_iter()
                .find(|operator| self.eat_keyword(operator.spelling()));
            let Some(operator) = keyword.or_else(|| self.eat("*").then_some(Mul)) else {
                return Ok(product);
            };
            let rhs = self.parse_affine_operand(variables)?;
            if !(rhs.is_symbolic_or_constant()
                || (operator == Mul && product.is_symbolic_or_constant()))
            {
                let which = if operator == Mul { "one operand" } else { "the right operand" };
                let operator = operator.spelling();
                let message = format!(
                    "non-affine expression: {which} of '{operator}' must be constant or symbolic"
                );
                return Err(self.error_at(start, message));
            }
            product = AffineExpr::binary(operator, product, rhs);
            self.reach(product.depth())?;
        }
    }

    fn parse_affine_operand(
        &mut self,
        variables: &mut Variables<'_, 's>,
    ) -> ParseResult<AffineExpr> {
        if self.eat("(") {
            let inner = self.nested(|p| p.parse_sum(variables))?;
            return self.expect(")").map(|()| inner);
        }
        let is_negative = self.eat("-");
        if self.peek_byte().is_ascii_digit() {
            let number = self.parse_digits(is_negative)?;
            return self.number_to_i64(number).map(AffineExpr::constant);
        }
        if is_negative {
            return Ok(-self.nested(|p| p.parse_affine_operand(variables))?);
        }
        match (variables, self.peek_keyword()) {
            (Variables::Values(read_value), None) if self.at("%") => read_value(self, false),
            (Variables::Values(read_value), Some("symbol")) => {
                self.expect_keyword("symbol")?;
                self.expect("(")?;
                let symbol = read_value(self, true)?;
                self.expect(")").map(|()| symbol)
            }
            (Variables::Declared(inputs), Some(name)) if inputs.names.contains_key(name) => {
                self.advance(name.len());
                Ok(inputs.names[name])
            }
            (_, Some(name)) => {
                Err(self.wrong_token(format_args!("use of undeclared identifier '{name}'")))
            }
            _ => Err(self.error("expected affine expression")),
        }
    }
}
