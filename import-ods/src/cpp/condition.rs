//! A Rust expression of type `bool`, kept as a tree so that it can be simplified and broken into lines.

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Condition {
    /// An expression with no `&&` or `||` at its top.
    Test(String),
    Not(Box<Condition>),
    /// True if there are none.
    All(Vec<Condition>),
    /// False if there are none.
    Any(Vec<Condition>),
}

impl Condition {
    pub const TRUE: Condition = Condition::All(Vec::new());

    pub fn of(test: impl Into<String>) -> Self {
        Condition::Test(test.into())
    }

    pub fn all(parts: impl IntoIterator<Item = Condition>) -> Self {
        let nested = parts.into_iter().flat_map(|part| match part {
            Condition::All(inner) => inner,
            other => vec![other],
        });
        let parts: Vec<Condition> = nested.collect();
        // `x == Some(2)` says that `x.is_some()` too.
        let is_implied = |part: &&Condition| {
            let Condition::Test(test) = part else { return false };
            test.strip_suffix(".is_some()").is_some_and(|option| {
                let equation = format!("{option} == Some(");
                parts
                    .iter()
                    .any(|it| matches!(it, Condition::Test(test) if test.starts_with(&equation)))
            })
        };
        Self::only_or(parts.iter().filter(|part| !is_implied(part)).cloned(), Condition::All)
    }

    pub fn any(parts: impl IntoIterator<Item = Condition>) -> Self {
        let nested = parts.into_iter().flat_map(|part| match part {
            Condition::Any(inner) => inner,
            other => vec![other],
        });
        Self::only_or(nested, Condition::Any)
    }

    fn only_or(parts: impl Iterator<Item = Self>, join: fn(Vec<Self>) -> Self) -> Self {
        let mut distinct = Vec::new();
        for part in parts {
            if !distinct.contains(&part) {
                distinct.push(part);
            }
        }
        if distinct.len() == 1 { distinct.remove(0) } else { join(distinct) }
    }

    pub fn flat(&self) -> String {
        self.lines(usize::MAX)
    }

    /// The expression, in lines that are no wider than `width` where it can be broken.
    pub fn lines(&self, width: usize) -> String {
        let (parts, operator, if_empty) = match self {
            Condition::Test(test) => return test.clone(),
            Condition::Not(inner) => {
                let is_call = matches!(&**inner, Condition::Test(test) if !test.contains(' '));
                let inner = inner.lines(width);
                return if is_call { format!("!{inner}") } else { format!("!({inner})") };
            }
            Condition::All(parts) => (parts, "&&", "true"),
            Condition::Any(parts) => (parts, "||", "false"),
        };
        let operand = |part: &Condition| {
            let text = part.lines(width.saturating_sub(9));
            let is_list = matches!(part, Condition::All(it) | Condition::Any(it) if !it.is_empty());
            if is_list { format!("({text})") } else { text }
        };
        let operands: Vec<String> = parts.iter().map(operand).collect();
        let flat = operands.join(&format!(" {operator} "));
        match flat.len() {
            0 => if_empty.to_owned(),
            length if length <= width && !flat.contains('\n') => flat,
            _ => operands.join(&format!("\n{operator} ")).replace('\n', "\n    "),
        }
    }
}
