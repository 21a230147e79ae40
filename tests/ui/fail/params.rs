use transform_runtime::prelude::*;

#[type_def(name = "!ui.sigil")]
struct Sigil;

#[type_def(name = "ui.numbered", alias = "tile2")]
struct Numbered;

#[type_def(name = "transform.ui.misspelt", holds = op)]
struct Misspelt;

#[type_def(name = "transform.ui.not_a_handle")]
struct NotAHandle;

impl CheckPayload<Op> for NotAHandle {
    fn check(&self, _: Op, _: &Ir) -> Outcome {
        Ok(())
    }
}

#[attr_def(name = "ui.duration")]
struct Duration {
    limit: std::time::Duration,
}

#[attr_def(name = "ui.options")]
struct Options {
    #[param(default = 0, range = 1..)]
    outside: i64,
    #[param(default = 1)]
    never_none: Option<i64>,
    #[param(constraint = AnyFloat)]
    not_a_type: f64,
    #[param(self_type)]
    not_its_type: i64,
}

#[attr_def(name = "ui.unknown_option")]
struct UnknownOption {
    #[param(rang = 1..)]
    size: i64,
}

#[attr_def(name = "ui.no_syntax", custom_syntax)]
struct NoSyntax {
    size: i64,
    label: String,
}

fn main() {}
