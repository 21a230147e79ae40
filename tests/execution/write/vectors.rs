//! Vectors that the kernel gets as arguments, so that nothing folds them away.

use std::fmt;

use super::{Element, Writer, define, list};

/// A vector, or a scalar if it has no dimensions.
#[derive(Clone)]
pub struct Vector {
    pub name: String,
    pub ty: String,
}

impl fmt::Display for Vector {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)
    }
}

impl Vector {
    pub fn type_of(shape: &[i64], element: Element) -> String {
        let sizes = String::from_iter(shape.iter().map(|size| format!("{size}x")));
        if shape.is_empty() { element.to_string() } else { format!("vector<{sizes}{element}>") }
    }
}

impl Writer {
    /// From `least` to `most` small sizes, of which many are 1.
    pub fn vector_shape(&mut self, least: i64, most: i64) -> Vec<i64> {
        let rank = self.random.between(least, most);
        (0..rank).map(|_| self.random.pick(&[1, 1, 2, 2, 3, 4])).collect()
    }

    /// An argument whose integers have any bits, or whose floats are small and whole.
    pub fn vector(&mut self, shape: &[i64], element: Element) -> Vector {
        let ty = Vector::type_of(shape, element);
        let numbers = self.nested_numbers(shape, element);
        let literal = if shape.is_empty() { numbers } else { format!("dense<{numbers}>") };
        Vector { name: self.constant_argument(&literal, &ty), ty }
    }

    pub fn mask(&mut self, shape: &[i64]) -> Vector {
        self.vector(shape, Element::Int(1))
    }

    fn nested_numbers(&mut self, shape: &[i64], element: Element) -> String {
        match (shape, element) {
            ([count, inner @ ..], _) => {
                format!("[{}]", list((0..*count).map(|_| self.nested_numbers(inner, element))))
            }
            (_, Element::Int(1)) => self.random.percent(65).to_string(),
            (_, Element::Int(bits)) => {
                let reach = 1 << (bits.min(62) - 1);
                self.random.between(-reach, reach - 1).to_string()
            }
            (_, Element::Float(_)) => format!("{}.0", self.random.between(1, 2)),
        }
    }

    /// Adds `op`, whose result has the type `ty`, and has the kernel return that.
    pub fn returns_op(&mut self, op: &str, ty: &str) {
        let name = define!(self, "{op}");
        self.returns_value(&name, ty);
    }

    /// The same, but at times under a `vector.mask` of `shape`.
    pub fn returns_masked(&mut self, op: &str, ty: &str, shape: &[i64]) {
        if !self.random.percent(35) {
            return self.returns_op(op, ty);
        }
        let mask = self.mask(shape);
        self.returns_op(&format!("vector.mask {mask} {{ {op} }} : {} -> {ty}", mask.ty), ty);
    }
}
