//! Writes scripts from the templates in `steps.txt`.

use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};

const OP: &str = "!transform.any_op";
const VALUE: &str = "!transform.any_value";
const PARAM: &str = "!transform.param<i64>";
const TILEABLE: &str =
    "linalg.matmul|linalg.generic|linalg.fill|linalg.softmax|linalg.pack|linalg.unpack|tensor.pad";
const ORDINARY_NUMBERS: [i64; 8] = [0, 0, 1, 1, 2, 3, 4, 7];
const EXTREME_NUMBERS: [i64; 7] = [-1, -3, 64, 1 << 31, 1 << 62, i64::MAX, i64::MIN + 1];

const HELPERS: &str = r#"
transform.named_sequence @identity(%op: !transform.any_op {transform.readonly}) -> !transform.any_op {
  transform.yield %op : !transform.any_op
}
transform.named_sequence @is_loop(%op: !transform.any_op {transform.readonly}) -> !transform.any_op {
  transform.match.operation_name %op ["scf.for"] : !transform.any_op
  transform.yield %op : !transform.any_op
}
transform.named_sequence @unroll(%op: !transform.any_op {transform.consumed}) -> !transform.any_op {
  %parent = transform.get_parent_op %op : (!transform.any_op) -> !transform.any_op
  transform.loop.unroll %op {factor = 2} : !transform.any_op
  transform.yield %parent : !transform.any_op
}"#;

/// Each template's result kinds and text.
pub fn templates() -> Vec<(&'static str, &'static str)> {
    let lines = include_str!("steps.txt").lines().filter(|line| !line.starts_with('#'));
    lines.map(|line| line.split_once(' ').unwrap()).collect()
}

/// The script for `seed`.
pub fn script(seed: u64) -> String {
    let mut generator = Generator::new(seed);
    let body = generator.body(6);
    generator.wrap(&body)
}

/// A script with one step, made from the template of that index.
pub fn single_step(seed: u64, template: usize) -> String {
    let mut generator = Generator::new(seed);
    let body = generator.step_from(template);
    generator.wrap(&body)
}

/// How a step of a [`sweep`] gets the ops that suit it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Targets {
    AllAtOnce,
    OneByOne,
}

/// A step from the template of that index, and a script that applies it to all ops that suit it.
pub fn sweep(seed: u64, template: usize, targets: Targets) -> (String, String) {
    let mut generator = Generator::new(seed);
    generator.sweeps = Some(targets);
    let text = generator.step_from(template);
    let line = text.lines().last().unwrap_or_default();
    let step = line[line.find("transform.").unwrap_or(0)..].to_owned();
    let closing = if text.contains("^bb0(%each") { "}}\n" } else { "" };
    (step, generator.wrap(&(text + closing)))
}

/// A script that runs one pass.
pub fn pass(name: &str) -> String {
    let step = format!("transform.apply_registered_pass \"{name}\" to %top : ({OP}) -> {OP}\n");
    Generator::new(0).wrap(&step)
}

struct Generator {
    /// If set, a step gets all the ops that suit it, and numbers are small.
    sweeps: Option<Targets>,
    random: TestRng,
    templates: Vec<(&'static str, &'static str)>,
    /// Each name with the letter of its kind.
    in_scope: Vec<(char, String)>,
    /// The handle that new matches search.
    top: String,
    names_made: usize,
    depth: usize,
}

/// A step that is being written.
#[derive(Default)]
struct Step {
    /// The steps that make its operands.
    before: String,
    result_kinds: String,
    sizes: String,
    /// Makes the names in its regions differ from those in other steps'.
    serial: usize,
}

impl Generator {
    fn new(seed: u64) -> Self {
        let names = ["%top", "%values", "%value", "%two"].map(String::from);
        Self {
            sweeps: None,
            random: TestRng::from_seed(RngAlgorithm::ChaCha, &seed.to_le_bytes().repeat(4)),
            templates: templates(),
            in_scope: "ovvp".chars().zip(names).collect(),
            top: "%top".into(),
            names_made: 0,
            depth: 0,
        }
    }

    fn wrap(&mut self, body: &str) -> String {
        let mode = ["propagate", "suppress", "suppress"][self.below(3)];
        format!(
            "module attributes {{transform.with_named_sequence}} {{{HELPERS}
transform.named_sequence @__transform_main(%root: {OP} {{transform.consumed}}) {{
transform.sequence %root : {OP} failures({mode}) {{
^bb0(%top: {OP}):
%two = transform.param.constant 2 : i64 -> {PARAM}
%fill = transform.structured.match ops{{[\"linalg.fill\"]}} in %top : ({OP}) -> {OP}
%values = transform.get_operand %fill[1] : ({OP}) -> {VALUE}
%matmul = transform.structured.match ops{{[\"linalg.matmul\"]}} in %top : ({OP}) -> {OP}
%value = transform.get_result %matmul[0] : ({OP}) -> {VALUE}
{body}}}
transform.yield
}}
}}"
        )
    }

    fn below(&mut self, bound: usize) -> usize {
        self.random.next_u32() as usize % bound
    }

    fn number(&mut self) -> i64 {
        let is_extreme = self.below(6) == 0 && self.sweeps.is_none();
        let numbers: &[i64] = if is_extreme { &EXTREME_NUMBERS } else { &ORDINARY_NUMBERS };
        numbers[self.below(numbers.len())]
    }

    fn numbers(&mut self) -> Vec<i64> {
        (0..=self.below(4)).map(|_| self.number()).collect()
    }

    fn new_name(&mut self) -> String {
        self.names_made += 1;
        format!("%h{}", self.names_made)
    }

    fn any_in_scope(&mut self, kind: char) -> String {
        let count = self.in_scope.iter().filter(|(other, _)| *other == kind).count();
        let choice = self.below(count);
        self.in_scope.iter().filter(|(other, _)| *other == kind).nth(choice).unwrap().1.clone()
    }

    fn body(&mut self, most_steps: usize) -> String {
        (0..=self.below(most_steps)).map(|_| self.step()).collect()
    }

    fn step(&mut self) -> String {
        let choice = self.below(self.templates.len());
        self.step_from(choice)
    }

    fn step_from(&mut self, template: usize) -> String {
        let (kinds, template) = self.templates[template];
        let sizes = self.numbers();
        let loops = "o".repeat(sizes.iter().filter(|&&size| size != 0).count());
        self.names_made += 1;
        let mut step = Step {
            result_kinds: kinds.replace('-', "").replace('+', &loops),
            sizes: join(&sizes),
            serial: self.names_made,
            ..Step::default()
        };
        let template = ["%a", "%b", "%c"]
            .iter()
            .fold(template.replace("$tileable", TILEABLE), |text, name| {
                text.replace(name, &format!("{name}{}", step.serial))
            });
        let text = self.expand(&template, &mut step);
        let results: Vec<(char, String)> =
            step.result_kinds.chars().map(|kind| (kind, self.new_name())).collect();
        let names: Vec<&str> = results.iter().map(|(_, name)| name.as_str()).collect();
        let line = format!(
            "{}{}{}transform.{text}\n",
            step.before,
            names.join(", "),
            if names.is_empty() { "" } else { " = " }
        );
        self.in_scope.extend(results);
        line
    }

    fn expand(&mut self, template: &str, step: &mut Step) -> String {
        let (mut text, mut rest) = (String::new(), template);
        while let Some((plain, marked)) = rest.split_once('$') {
            let word_end =
                marked.find(|letter: char| !letter.is_ascii_alphabetic()).unwrap_or(marked.len());
            let word = &marked[..word_end];
            rest = &marked[word_end..];
            let expansion = match word {
                "" => {
                    let choice = self.choose(&mut rest);
                    self.expand(choice, step)
                }
                "o" if rest.starts_with('<') => {
                    let op_name = self.choose(&mut rest);
                    self.matched(op_name, OP, step)
                }
                "for" => self.matched("*scf.for", r#"!transform.op<"scf.for">"#, step),
                "alloc" | "alloca" => {
                    let name = format!("memref.{word}");
                    self.matched(&format!("*{name}"), &format!("!transform.op<\"{name}\">"), step)
                }
                "empty" => self.matched("tensor.empty", r#"!transform.op<"tensor.empty">"#, step),
                "pack" | "unpack" => {
                    let ty = format!(r#"!transform.op<"linalg.{word}">"#);
                    self.matched(&format!("linalg.{word}"), &ty, step)
                }
                "o" | "v" | "p" => self.any_in_scope(word.chars().next().unwrap()),
                "O" | "V" | "P" => type_of(word.chars().next().unwrap()).into(),
                "n" => self.number().to_string(),
                "ns" => join(&self.numbers()),
                "sizes" => step.sizes.clone(),
                "results" => format!(
                    "({})",
                    join(&step.result_kinds.chars().map(type_of).collect::<Vec<_>>())
                ),
                "body" => self.nested_body(template.contains("^bb0").then_some(step.serial)),
                "isolated" => self.isolated_body(step.serial),
                _ => panic!("unknown placeholder ${word}"),
            };
            text = text + plain + &expansion;
        }
        text + rest
    }

    /// Takes `(a|b)` or `<a|b>` off the front of `rest`, and picks one.
    fn choose<'t>(&mut self, rest: &mut &'t str) -> &'t str {
        let (open, close) = if rest.starts_with('<') { ('<', '>') } else { ('(', ')') };
        let (mut choices, mut start, mut depth) = (Vec::new(), 1, 0);
        for (at, letter) in rest.char_indices() {
            depth += i32::from(letter == open) - i32::from(letter == close);
            if depth == 0 || (depth == 1 && letter == '|') {
                choices.push(&rest[start..at]);
                start = at + 1;
            }
            if depth == 0 {
                break;
            }
        }
        *rest = &rest[start..];
        choices[self.below(choices.len())]
    }

    fn matched(&mut self, op_name: &str, ty: &str, step: &mut Step) -> String {
        let mut handle = self.any_in_scope('o');
        if self.below(4) > 0 || self.sweeps.is_some() {
            let (all, bare) = (self.new_name(), op_name.trim_start_matches('*'));
            let test = match bare.strip_prefix('@') {
                Some(attribute) => format!("attributes {{{attribute}}}"),
                None => format!("ops{{[\"{bare}\"]}}"),
            };
            let is_first = step.before.is_empty();
            let search = format!(
                "{all} = transform.structured.match {test} in {} : ({OP}) -> {OP}\n",
                self.top
            );
            // No search stands in the loop of a sweep.
            step.before
                .insert_str(if self.sweeps.is_some() { 0 } else { step.before.len() }, &search);
            handle = all;
            if is_first && self.sweeps == Some(Targets::OneByOne) {
                step.before += &format!(
                    "transform.foreach {handle} : {OP} {{ ^bb0(%each: {OP}):
                     transform.sequence %each : {OP} failures(suppress) {{ ^bb0(%one: {OP}):\n"
                );
                handle = "%one".into();
            } else if bare != op_name && !(is_first && self.sweeps.is_some()) {
                let (parts, types) = (self.new_name(), join(&[OP; 5]));
                step.before += &format!(
                    "{parts}:5 = transform.split_handle {handle} {{overflow_result = 4, fail_on_payload_too_small = false}} \
                     : ({OP}) -> ({types})\n"
                );
                handle = format!("{parts}#{}", [0, 0, 0, 1, 1, 2, 3][self.below(7)]);
            }
            self.in_scope.push(('o', handle.clone()));
        }
        if ty == OP {
            return handle;
        }
        let cast = self.new_name();
        step.before += &format!("{cast} = transform.cast {handle} : {OP} to {ty}\n");
        cast
    }

    /// A body that sees only its argument.
    fn isolated_body(&mut self, serial: usize) -> String {
        let (argument, param, value) = (format!("%a{serial}"), self.new_name(), self.new_name());
        let opening = format!(
            "{param} = transform.param.constant 1 : i64 -> {PARAM}
{value} = transform.get_result {argument}[all] : ({OP}) -> {VALUE}"
        );
        let in_scope = std::mem::replace(&mut self.in_scope, vec![('p', param), ('v', value)]);
        let top = std::mem::replace(&mut self.top, argument);
        let body = self.nested_body(Some(serial));
        (self.in_scope, self.top) = (in_scope, top);
        opening + " " + &body
    }

    fn nested_body(&mut self, argument: Option<usize>) -> String {
        if self.depth == 2 {
            return String::new();
        }
        let outer = self.in_scope.len();
        self.in_scope
            .extend(argument.into_iter().flat_map(|serial| vec![('o', format!("%a{serial}")); 3]));
        self.depth += 1;
        let body = self.body(2);
        self.depth -= 1;
        self.in_scope.truncate(outer);
        format!("\n{body}")
    }
}

fn type_of(kind: char) -> &'static str {
    match kind.to_ascii_lowercase() {
        'o' => OP,
        'v' => VALUE,
        _ => PARAM,
    }
}

fn join(items: &[impl ToString]) -> String {
    items.iter().map(ToString::to_string).collect::<Vec<_>>().join(", ")
}
