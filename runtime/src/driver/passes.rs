//! The passes that a command line asks for.

use transform_ir::{Pipeline, PipelineError};

use super::Stop;
use super::flags::CommandLine;
use super::job::is_standard_stream;
use super::schedule::erase_schedule;

const INTERPRETER: &str = "transform-interpreter";

impl From<PipelineError> for Stop {
    fn from(error: PipelineError) -> Self {
        Stop::Usage(error.to_string())
    }
}

/// The pipelines to run, in order.
pub(super) fn pipelines(
    CommandLine { flags, passes }: &CommandLine,
) -> Result<Vec<Pipeline>, Stop> {
    if flags.transform.as_deref().is_some_and(is_standard_stream)
        && is_standard_stream(&flags.input)
    {
        return Err(Stop::Usage("the script and the payload cannot both be standard input".into()));
    }
    let entry_point =
        flags.transform_entry_point.as_deref().map(|name| name.trim_start_matches('@'));
    let entry_option =
        entry_point.map(|name| format!("entry-point={{{name}}} ")).unwrap_or_default();

    // As in `mlir-transform-opt`, these flags are enough to run the script.
    let names_script =
        flags.transform.is_some() || entry_point.is_some() || !flags.transform_library.is_empty();
    let is_in_pipeline =
        flags.pass_pipeline.as_ref().is_some_and(|text| text.contains(INTERPRETER));
    if is_in_pipeline && entry_point.is_some() {
        return Err(Stop::Usage(format!(
            "in a pipeline, write '{INTERPRETER}{{entry-point=NAME}}'"
        )));
    }
    let names_interpreter = is_in_pipeline || passes.iter().any(|pass| pass.name == INTERPRETER);
    if flags.erase_schedule && !names_script && !names_interpreter {
        return Err(Stop::Usage(format!(
            "--erase-schedule would erase the script without running it; add --{INTERPRETER}, \
             or erase it unrun with --test-transform-dialect-erase-schedule"
        )));
    }
    let mut first = Pipeline::default();
    if names_script && !names_interpreter {
        first.add(INTERPRETER, &entry_option)?;
    }
    for pass in passes {
        let shared = if pass.name == INTERPRETER { entry_option.as_str() } else { "" };
        first.add(pass.name, &format!("{shared}{}", pass.options))?;
    }

    let mut pipelines = vec![first];
    let text = flags.pass_pipeline.as_deref().filter(|text| !text.trim().is_empty());
    pipelines.extend(text.map(Pipeline::parse).transpose()?);
    if flags.erase_schedule {
        let mut last = Pipeline::default();
        last.add_pass(erase_schedule);
        pipelines.push(last);
    }
    Ok(pipelines)
}
