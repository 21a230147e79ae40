//! The passes that a command line asks for, and which of them the fallback runs.

use std::rc::Rc;

use transform_ir::pass::PipelineEntry;
use transform_ir::{PassDef, Pipeline, PipelineError};

use super::Stop;
use super::flags::{CommandLine, Flags, PassFlag, nearest_flag};
use super::job::is_standard_stream;
use super::schedule::erase_schedule;
use crate::bridge::MlirOpt;
use crate::interpreter::INTERPRETER_PASS as INTERPRETER;

impl From<PipelineError> for Stop {
    fn from(error: PipelineError) -> Self {
        let advice = match error {
            PipelineError::UnknownPass(_) => {
                "\nif it is a pass of mlir-opt, give --fallback-opt=PATH"
            }
            _ => "",
        };
        Stop::Usage(format!("{error}{advice}"))
    }
}

/// The pipelines to run, in order.
pub(super) fn pipelines(
    CommandLine { flags, passes }: &CommandLine,
    fallback: Option<&Rc<MlirOpt>>,
) -> Result<Vec<Pipeline>, Stop> {
    if flags.transform.as_deref().is_some_and(is_standard_stream)
        && is_standard_stream(&flags.input)
    {
        return Err(Stop::Usage("the script and the payload cannot both be standard input".into()));
    }
    let text = flags.pass_pipeline.as_deref().filter(|text| !text.trim().is_empty());
    let entries = text.map(PipelineEntry::list).transpose()?.unwrap_or_default();
    let entry_point =
        flags.transform_entry_point.as_deref().map(|name| name.trim_start_matches('@'));
    let entry_option =
        entry_point.map(|name| format!("entry-point={{{name}}} ")).unwrap_or_default();

    // As in `mlir-transform-opt`, these flags are enough to run the script.
    let names_script =
        flags.transform.is_some() || entry_point.is_some() || !flags.transform_library.is_empty();
    let is_in_pipeline = entries.iter().any(|entry| entry.name == INTERPRETER);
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

    let mut list = List { pipelines: Vec::new(), flags, fallback };
    if names_script && !names_interpreter {
        list.next().add(INTERPRETER, &entry_option)?;
    }
    list.add_flags(passes, &entry_option)?;
    if let Some(text) = text {
        list.add_pipeline(text, &entries)?;
    }
    if flags.erase_schedule {
        list.next().add_pass(erase_schedule);
    }
    Ok(list.pipelines)
}

/// Passes in a row that are not linked in share one process.
struct List<'a> {
    pipelines: Vec<Pipeline>,
    flags: &'a Flags,
    fallback: Option<&'a Rc<MlirOpt>>,
}

impl<'a> List<'a> {
    fn next(&mut self) -> &mut Pipeline {
        self.pipelines.push_mut(Pipeline::default())
    }

    /// The fallback, if the pass is not linked in or does not take these options here.
    fn tool_for(&self, name: &str, options: &str) -> Option<&'a Rc<MlirOpt>> {
        // The fallback is not sent the scripts, which these passes are about.
        let is_ours =
            |pass: &PassDef| name.starts_with("transform-") || pass.instantiate(options).is_ok();
        self.fallback.filter(|_| !PassDef::lookup(name).is_some_and(is_ours))
    }

    fn add_flags(&mut self, passes: &[PassFlag], entry_option: &str) -> Result<(), Stop> {
        let tools: Vec<_> =
            passes.iter().map(|it| (it, self.tool_for(&it.name, &it.options))).collect();
        for run in tools.chunk_by(|(_, first), (_, next)| first.is_some() && next.is_some()) {
            if let (pass, None) = run[0] {
                let shared = if pass.name == INTERPRETER { entry_option } else { "" };
                self.next().add(&pass.name, &format!("{shared}{}", pass.options))?;
            } else if let (_, Some(tool)) = run[0] {
                let names: Vec<&str> = run.iter().map(|(pass, _)| pass.name.as_str()).collect();
                self.delegate(tool, run.iter().map(|(pass, _)| pass.spell()).collect(), &names)?;
            }
        }
        Ok(())
    }

    fn add_pipeline(&mut self, text: &str, entries: &[PipelineEntry]) -> Result<(), Stop> {
        let tools: Vec<_> =
            entries.iter().map(|it| (it, self.tool_for(it.name, it.options))).collect();
        if tools.iter().all(|(_, tool)| tool.is_none()) {
            self.pipelines.push(Pipeline::parse(text)?);
            return Ok(());
        }
        for run in tools.chunk_by(|(_, first), (_, next)| first.is_some() == next.is_some()) {
            let entries: Vec<PipelineEntry> = run.iter().map(|&(entry, _)| entry.clone()).collect();
            let text = PipelineEntry::join(&entries);
            let names: Vec<&str> = entries.iter().map(|entry| entry.name).collect();
            match run[0] {
                (_, None) => self.pipelines.push(Pipeline::parse(&text)?),
                (_, Some(tool)) => {
                    self.delegate(tool, vec![format!("--pass-pipeline={text}")], &names)?
                }
            }
        }
        Ok(())
    }

    /// Asks the tool first, so that a typo is bad usage, and is found before any work is done.
    fn delegate(
        &mut self,
        tool: &Rc<MlirOpt>,
        mut flags: Vec<String>,
        names: &[&str],
    ) -> Result<(), Stop> {
        let objection =
            tool.object_to(&flags).map_err(|error| Stop::Failure(error.message().into()))?;
        if let Some(objection) = objection {
            let culprits = names.iter().filter(|name| objection.contains(**name));
            let near = culprits.filter_map(|name| nearest_flag(name)).next();
            let hint = near.map(|near| format!("\ndid you mean '{near}'?")).unwrap_or_default();
            return Err(Stop::Usage(format!(
                "the fallback does not take this either: {objection}{hint}"
            )));
        }
        let dumps = &self.flags.dumps;
        flags.extend(dumps.before_all.then(|| "--mlir-print-ir-before-all".to_owned()));
        flags.extend(dumps.after_all.then(|| "--mlir-print-ir-after-all".to_owned()));
        self.next().add_pass(tool.passes(flags));
        Ok(())
    }
}
