//! Reads the data in a page back, as its script does.

use std::collections::HashMap;

use serde_json::Value as Json;
use transform_runtime::driver;

pub struct Page {
    pub data: Json,
}

pub fn number(json: &Json) -> usize {
    json.as_u64().unwrap() as usize
}

/// The items of a list, which the page leaves out if there are none.
pub fn items(json: &Json) -> &[Json] {
    json.as_array().map_or(&[], Vec::as_slice)
}

/// `text` as the usual printer has it, if it is valid.
pub fn normalized(text: &str) -> Option<String> {
    let flags = ["--mlir-print-local-scope", "--mlir-elide-elementsattrs-if-larger=100"];
    let output = driver::run(flags, text);
    (output.status == driver::Status::Success).then_some(output.stdout)
}

impl Page {
    pub fn new(html: &str) -> Self {
        let (_, rest) = html.split_once(r#"type="application/json">"#).unwrap();
        Self { data: serde_json::from_str(rest.split_once("</script>").unwrap().0).unwrap() }
    }

    pub fn rows(&self) -> &[Json] {
        items(&self.data["rows"])
    }

    pub fn site(&self, row: &Json) -> &Json {
        &self.data["sites"][number(&row["site"])]
    }

    /// The tree, a row to a line, with `*` for a change and the kind of any failure.
    pub fn tree(&self) -> String {
        let line = |row: &Json| {
            let indent = "  ".repeat(number(&row["depth"]));
            let name = self.site(row)["name"].as_str().unwrap().trim_start_matches("transform.");
            let change = if row["before"] == row["after"] { "" } else { " *" };
            let failure = row["failure"].as_str().map(|it| format!(" ({it})")).unwrap_or_default();
            format!("{indent}{name}{change}{failure}\n")
        };
        self.rows().iter().map(line).collect()
    }

    /// The payload in the version that a row's `before` or `after` names.
    pub fn text(&self, version: &Json) -> String {
        let changes = &items(&self.data["changes"])[..number(version)];
        let nodes = changes.iter().map(|change| (number(&change[0]), items(change))).collect();
        let mut text = String::new();
        self.write(&nodes, 0, 0, &mut text);
        text
    }

    fn write(
        &self,
        nodes: &HashMap<usize, &[Json]>,
        node: usize,
        indent: usize,
        text: &mut String,
    ) {
        let Some([_, outline, _, firsts @ ..]) = nodes.get(&node) else { return };
        for line in items(&self.data["outlines"][number(outline)]) {
            if let Some(line) = line.as_str() {
                *text += &format!("{:indent$}{line}\n", "");
                continue;
            }
            let mut child = number(&firsts[number(&line[0])]);
            while child != 0 {
                let next = number(&nodes[&child][2]);
                if next != 0 || line[2] == false {
                    self.write(nodes, child, indent + number(&line[1]), text);
                }
                child = next;
            }
        }
    }

    /// The first lines of the ops that a row's handle holds, as they are before the row or after it.
    pub fn held(&self, row: &Json, handle: usize, side: &str) -> Vec<&str> {
        let changes = &items(&self.data["changes"])[..number(&row[side])];
        let content = &self.data["contents"][number(&row["handles"][handle][1])];
        let mut node = 0;
        let first_line = |gap: &Json| {
            node += gap.as_i64().unwrap();
            let change = changes.iter().rfind(|change| change[0] == node).unwrap();
            self.data["outlines"][number(&change[1])][0].as_str().unwrap()
        };
        items(&content["gaps"]).iter().map(first_line).collect()
    }
}
