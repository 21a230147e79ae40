//! Reads C++ expressions: calls, comparisons, logic, and lambdas that only return something.

use transform_runtime::ir::limits::with_stack;

/// How deeply an expression may nest, counting each call in a chain.
const MAX_DEPTH: usize = 200;

/// The functions after whose name a `<` is not a comparison.
const TEMPLATES: [&str; 9] = [
    "ArrayRef",
    "isa",
    "isa_and_nonnull",
    "isa_and_present",
    "cast",
    "dyn_cast",
    "hasTrait",
    "getType",
    crate::constraints::ACCEPTS,
];

#[derive(Debug)]
pub(crate) enum Expr<'s> {
    Name(&'s str),
    /// A number, without its suffix.
    Number(&'s str),
    /// A string literal, without its quotes.
    Text(&'s str),
    /// `{a, b}`.
    List(Vec<Expr<'s>>),
    Call(Box<Call<'s>>),
    /// `[](Type name) { return body; }`.
    Lambda(&'s str, Box<Expr<'s>>),
    /// A lambda, and what it is called with.
    Apply(Box<[Expr<'s>; 2]>),
    Not(Box<Expr<'s>>),
    Compare(&'static str, Box<[Expr<'s>; 2]>),
    All(Vec<Expr<'s>>),
    Any(Vec<Expr<'s>>),
}

/// `receiver.path<classes>(arguments)`.
#[derive(Debug)]
pub(crate) struct Call<'s> {
    pub receiver: Option<Expr<'s>>,
    pub path: &'s str,
    pub classes: Vec<&'s str>,
    pub arguments: Vec<Expr<'s>>,
}

pub(crate) fn parse(cpp: &str) -> Option<Expr<'_>> {
    let mut parser = Parser { rest: cpp.trim_start(), depth: 0 };
    parser.expression().filter(|_| parser.rest.is_empty())
}

/// `number` as Rust writes it too, if that means the same by it.
fn without_suffix(number: &str) -> Option<&str> {
    let number = number.trim_end_matches(['u', 'U', 'l', 'L']);
    if let Some(digits) = number.strip_prefix("0x") {
        return u64::from_str_radix(digits, 16).is_ok().then_some(number);
    }
    let digits = number.trim_start_matches('-');
    let is_octal = digits.len() > 1 && digits.starts_with('0') && digits.parse::<u64>().is_ok();
    let number = number.trim_end_matches('f');
    (!is_octal && number.parse::<f64>().is_ok_and(f64::is_finite)).then_some(number)
}

struct Parser<'s> {
    rest: &'s str,
    depth: usize,
}

impl<'s> Parser<'s> {
    fn eat(&mut self, token: &str) -> bool {
        let after = self.rest.strip_prefix(token);
        self.rest = after.unwrap_or(self.rest).trim_start();
        after.is_some()
    }

    fn expect(&mut self, token: &str) -> Option<()> {
        self.eat(token).then_some(())
    }

    fn take_while(&mut self, belongs: impl Fn(char) -> bool) -> &'s str {
        let end = self.rest.find(|letter| !belongs(letter)).unwrap_or(self.rest.len());
        let (taken, rest) = self.rest.split_at(end);
        self.rest = rest.trim_start();
        taken
    }

    /// The text before `closing`, which is read too.
    fn until(&mut self, closing: char) -> Option<&'s str> {
        let (taken, rest) = self.rest.split_once(closing)?;
        self.rest = rest.trim_start();
        Some(taken)
    }

    fn deeper(&mut self) -> Option<()> {
        self.depth += 1;
        (self.depth <= MAX_DEPTH).then_some(())
    }

    fn expression(&mut self) -> Option<Expr<'s>> {
        let conjunction = |parser: &mut Self| parser.series("&&", Expr::All, Self::comparison);
        with_stack(|| self.series("||", Expr::Any, conjunction))
    }

    fn series(
        &mut self,
        operator: &str,
        join: fn(Vec<Expr<'s>>) -> Expr<'s>,
        operand: impl Fn(&mut Self) -> Option<Expr<'s>>,
    ) -> Option<Expr<'s>> {
        let mut operands = vec![operand(self)?];
        while self.eat(operator) {
            operands.push(operand(self)?);
        }
        if operands.len() == 1 { operands.pop() } else { Some(join(operands)) }
    }

    fn comparison(&mut self) -> Option<Expr<'s>> {
        let left = self.unary()?;
        match ["==", "!=", "<=", ">=", "<", ">"].into_iter().find(|operator| self.eat(operator)) {
            Some(operator) => Some(Expr::Compare(operator, Box::new([left, self.unary()?]))),
            None => Some(left),
        }
    }

    fn unary(&mut self) -> Option<Expr<'s>> {
        let depth = self.depth;
        self.deeper()?;
        let mut parsed =
            if self.eat("!") { Expr::Not(Box::new(self.unary()?)) } else { self.primary()? };
        while self.eat(".") || self.eat("->") {
            self.deeper()?;
            parsed = self.name_or_call(Some(parsed))?;
        }
        self.depth = depth;
        Some(parsed)
    }

    fn primary(&mut self) -> Option<Expr<'s>> {
        if self.eat("(") {
            self.expression().filter(|_| self.eat(")"))
        } else if self.eat("{") {
            self.list("}").map(Expr::List)
        } else if self.eat("[") {
            self.lambda()
        } else if let Some(text) = self.rest.strip_prefix('"') {
            self.rest = text;
            self.until('"').filter(|text| !text.contains('\\')).map(Expr::Text)
        } else if self.rest.starts_with(|first: char| first.is_ascii_digit() || first == '-') {
            let number =
                self.take_while(|letter| letter.is_ascii_alphanumeric() || ".-".contains(letter));
            without_suffix(number).map(Expr::Number)
        } else {
            self.name_or_call(None)
        }
    }

    fn list(&mut self, closing: &str) -> Option<Vec<Expr<'s>>> {
        let mut items = Vec::new();
        while !self.eat(closing) {
            if !items.is_empty() {
                self.expect(",")?;
            }
            items.push(self.expression()?);
        }
        Some(items)
    }

    fn lambda(&mut self) -> Option<Expr<'s>> {
        self.until(']')?;
        self.expect("(")?;
        let parameters = self.until(')').filter(|parameters| !parameters.contains(','))?;
        let parameter = parameters.trim().rsplit([' ', '&']).next()?;
        self.until('{')?;
        self.expect("return")?;
        let lambda = Expr::Lambda(parameter, Box::new(self.expression()?));
        self.expect(";")?;
        self.expect("}")?;
        if !self.eat("(") {
            return Some(lambda);
        }
        let argument = self.expression().filter(|_| self.eat(")"))?;
        Some(Expr::Apply(Box::new([lambda, argument])))
    }

    fn name_or_call(&mut self, receiver: Option<Expr<'s>>) -> Option<Expr<'s>> {
        let path =
            self.take_while(|letter| letter.is_ascii_alphanumeric() || "_$:".contains(letter));
        let mut classes = Vec::new();
        if TEMPLATES.contains(&crate::names::unqualified(path)) && self.eat("<") {
            classes = self.until('>')?.split(',').map(str::trim).collect();
        }
        if !self.eat("(") {
            let is_name = !path.is_empty() && receiver.is_none() && classes.is_empty();
            return is_name.then_some(Expr::Name(path));
        }
        Some(Expr::Call(Box::new(Call { receiver, path, classes, arguments: self.list(")")? })))
    }
}
