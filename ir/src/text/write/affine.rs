//! Affine expressions, maps and sets.

use crate::builtin::{AffineExpr, AffineExprKind, AffineMap, AffineOperator, IntegerSet};
use crate::limits::with_stack;
use crate::text::Printer;

type VariablePrinter<'a> = dyn FnMut(&mut Printer, usize, bool) + 'a;

fn print_declared(p: &mut Printer, position: usize, is_symbol: bool) {
    p.write(if is_symbol { "s" } else { "d" });
    p.write_i64(position as i64);
}

impl Printer {
    /// Prints an expression over `d0`, `s0` and so on.
    pub fn print_affine_expr(&mut self, expr: AffineExpr) {
        self.print_affine_expr_with(expr, &mut print_declared);
    }

    /// Prints an expression. `print_variable` gets each variable's position, and whether it is a symbol.
    pub fn print_affine_expr_with(
        &mut self,
        expr: AffineExpr,
        print_variable: &mut dyn FnMut(&mut Printer, usize, bool),
    ) {
        match expr.kind() {
            AffineExprKind::Dim(position) => print_variable(self, position, false),
            AffineExprKind::Symbol(position) => print_variable(self, position, true),
            AffineExprKind::Constant(value) => self.write_i64(value),
            _ => with_stack(|| self.print_binary(expr, print_variable)),
        }
    }

    fn print_binary(&mut self, expr: AffineExpr, print_variable: &mut VariablePrinter) {
        let Some((operator, lhs, rhs)) = expr.as_binary() else { return };
        if operator == AffineOperator::Add {
            self.print_affine_expr_with(lhs, print_variable);
            self.print_addend(rhs, print_variable);
        } else if operator == AffineOperator::Mul && rhs.as_constant() == Some(-1) {
            self.write("-");
            self.print_tight(lhs, print_variable);
        } else {
            self.print_tight(lhs, print_variable);
            write!(self, " {} ", operator.spelling());
            self.print_tight(rhs, print_variable);
        }
    }

    /// Prints the right side of a sum, as a subtraction if it is negative.
    fn print_addend(&mut self, addend: AffineExpr, print_variable: &mut VariablePrinter) {
        let (operand, factor) = match addend.split_constant(AffineOperator::Mul) {
            Some((operand, factor)) => (Some(operand), factor),
            None => (None, addend.as_constant().unwrap_or(1)),
        };
        // The most negative number cannot be negated.
        if factor >= 0 || factor == i64::MIN {
            self.write(" + ");
            return self.print_affine_expr_with(addend, print_variable);
        }
        self.write(" - ");
        match operand {
            None => self.write_i64(-factor),
            Some(operand) if factor < -1 => {
                self.print_tight(operand, print_variable);
                write!(self, " * {}", -factor);
            }
            Some(operand) if matches!(operand.kind(), AffineExprKind::Add(..)) => {
                self.print_tight(operand, print_variable)
            }
            Some(operand) => self.print_affine_expr_with(operand, print_variable),
        }
    }

    /// Prints an operand, in parentheses unless it is a leaf.
    fn print_tight(&mut self, expr: AffineExpr, print_variable: &mut VariablePrinter) {
        let (open, close) = if expr.as_binary().is_some() { ("(", ")") } else { ("", "") };
        self.write(open);
        self.print_affine_expr_with(expr, print_variable);
        self.write(close);
    }

    fn print_affine_inputs(&mut self, map: AffineMap) {
        self.write("(");
        self.print_list(0..map.num_dims(), |p, position| print_declared(p, position, false));
        self.write(")");
        if map.num_symbols() > 0 {
            self.write("[");
            self.print_list(0..map.num_symbols(), |p, position| print_declared(p, position, true));
            self.write("]");
        }
    }

    /// Prints `(dims)[symbols] -> (results)`.
    pub fn print_affine_map(&mut self, map: AffineMap) {
        self.print_affine_inputs(map);
        self.write(" -> (");
        self.print_list(map.results().iter().copied(), Self::print_affine_expr);
        self.write(")");
    }

    /// Prints `(dims)[symbols] : (constraints)`.
    pub fn print_integer_set(&mut self, set: IntegerSet) {
        self.print_affine_inputs(set.constraint_map());
        self.write(" : (");
        self.print_list(
            set.constraints().iter().zip(set.equalities()),
            |p, (&constraint, &is_equality)| {
                p.print_affine_expr(constraint);
                p.write(if is_equality { " == 0" } else { " >= 0" });
            },
        );
        self.write(")");
    }
}
