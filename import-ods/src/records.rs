//! TableGen's records, as `--dump-json` gives them. A field that is missing reads as empty.

use serde_json::{Map, Value};

pub(crate) struct Records(Map<String, Value>);

/// One `def`.
#[derive(Clone, Copy)]
pub(crate) struct Record<'a> {
    all: &'a Records,
    pub name: &'a str,
    fields: &'a Value,
}

/// One entry of a list such as `(ins I32:$a, "int":$b)`.
pub(crate) struct Argument<'a> {
    /// Empty if it has none.
    pub name: &'a str,
    pub record: Option<Record<'a>>,
    /// What stands there in place of a record.
    pub text: &'a str,
}

impl Records {
    pub fn parse(json: &str) -> Result<Self, String> {
        const ADVICE: &str = "expected the output of `llvm-tblgen --dump-json`";
        let fields: Map<String, Value> = serde_json::from_str(json.trim_start_matches('\u{FEFF}'))
            .map_err(|error| format!("{error}; {ADVICE}"))?;
        if !fields.contains_key("!tablegen_json_version") {
            return Err(format!("this JSON has no `!tablegen_json_version`; {ADVICE}"));
        }
        Ok(Records(fields))
    }

    pub fn get(&self, name: &str) -> Option<Record<'_>> {
        let (name, fields) = self.0.get_key_value(name)?;
        Some(Record { all: self, name, fields })
    }

    /// The records that derive from `class`, in the order of their files and lines.
    pub fn of_class(&self, class: &str) -> Vec<Record<'_>> {
        let all = self.0.iter().map(|(name, fields)| Record { all: self, name, fields });
        let mut found: Vec<_> = all.filter(|record| record.is_a(class)).collect();
        found.sort_by_cached_key(|record| record.place());
        found
    }

    fn referred_to(&self, value: &Value) -> Option<Record<'_>> {
        self.get(value["def"].as_str()?)
    }
}

impl<'a> Record<'a> {
    pub fn is_a(self, class: &str) -> bool {
        self.list("!superclasses").iter().any(|superclass| superclass == class)
    }

    pub fn is_anonymous(self) -> bool {
        self.fields["!anonymous"] == true
    }

    /// Its name or, if it has none, that of its class.
    pub fn title(self) -> &'a str {
        let class = self.list("!superclasses").last().and_then(Value::as_str);
        class.filter(|_| self.is_anonymous()).unwrap_or(self.name)
    }

    fn place(self) -> (&'a str, u32) {
        let place = self.texts("!locs").last().and_then(|place| place.rsplit_once(':'));
        place.map_or(("", 0), |(file, line)| (file, line.parse().unwrap_or(0)))
    }

    fn list(self, field: &str) -> &'a [Value] {
        self.fields[field].as_array().map_or(&[], Vec::as_slice)
    }

    pub fn text(self, field: &str) -> &'a str {
        self.fields[field].as_str().unwrap_or_default()
    }

    pub fn texts(self, field: &str) -> Vec<&'a str> {
        self.list(field).iter().filter_map(Value::as_str).collect()
    }

    pub fn integer(self, field: &str) -> i64 {
        self.fields[field].as_i64().unwrap_or_default()
    }

    pub fn flag(self, field: &str) -> bool {
        self.integer(field) != 0
    }

    pub fn def(self, field: &str) -> Option<Record<'a>> {
        self.all.referred_to(&self.fields[field])
    }

    pub fn defs(self, field: &str) -> Vec<Record<'a>> {
        self.list(field).iter().filter_map(|value| self.all.referred_to(value)).collect()
    }

    pub fn arguments(self, field: &str) -> Vec<Argument<'a>> {
        let entries = self.fields[field]["args"].as_array().into_iter().flatten();
        let argument = |entry: &'a Value| Argument {
            name: entry[1].as_str().unwrap_or_default(),
            record: self.all.referred_to(&entry[0]),
            text: entry[0].as_str().unwrap_or_default(),
        };
        entries.map(argument).collect()
    }

    /// It, what its `field` refers to, and so on. The chain is cut short if it goes round in a circle.
    pub fn chain(self, field: &'a str) -> impl Iterator<Item = Record<'a>> {
        const LONGEST: usize = 32;
        std::iter::successors(Some(self), move |record| record.def(field)).take(LONGEST)
    }

    /// The `Dialect` of an op, type or attribute.
    pub fn owner(self) -> Option<Record<'a>> {
        self.def("opDialect").or_else(|| self.def("dialect"))
    }

    /// The name of that dialect.
    pub fn dialect(self) -> &'a str {
        self.owner().map_or("", |dialect| dialect.text("name"))
    }

    /// The namespace of its C++ class, with no `::` before it.
    pub fn namespace(self) -> &'a str {
        let mut given =
            [Some(self), self.owner()].into_iter().flatten().map(|it| it.text("cppNamespace"));
        given.find(|namespace| !namespace.is_empty()).unwrap_or_default().trim_start_matches(':')
    }

    /// `dialect.name` of an op, type or attribute.
    pub fn mlir_name(self) -> String {
        let own = match (self.text("opName"), self.text("mnemonic")) {
            ("", "") => heck::AsSnakeCase(self.text("cppClassName")).to_string(),
            ("", name) | (name, _) => name.to_owned(),
        };
        format!("{}.{own}", self.dialect())
    }
}
