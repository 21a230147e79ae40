//! A line on the terminal that says what a slow run is doing.

use std::fmt;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressState, ProgressStyle};
use transform_ir::{Location, Op, OpName};

use crate::{Observer, TransformState};

/// Runs that are shorter than this show nothing.
const DELAY: Duration = Duration::from_secs(1);
const REFRESH: Duration = Duration::from_millis(200);

/// How many steps have begun, and the last of them.
type Position = Option<(u64, OpName, Location)>;

/// The line is redrawn by the clock, so it also appears during one long step.
pub(in crate::driver) struct Progress {
    bar: ProgressBar,
    position: Arc<Mutex<Position>>,
}

impl Progress {
    pub fn start() -> Self {
        let position = Arc::new(Mutex::new(None));
        let shared = Arc::clone(&position);
        let write_line = move |state: &ProgressState, out: &mut dyn fmt::Write| {
            let position = *shared.lock().unwrap_or_else(PoisonError::into_inner);
            let _ = out.write_str(&line(state.elapsed(), position));
        };
        let style = ProgressStyle::with_template("{line}").expect("the template is valid");
        let bar = ProgressBar::with_draw_target(None, ProgressDrawTarget::stderr())
            .with_style(style.with_key("line", write_line));
        bar.enable_steady_tick(REFRESH);
        Self { bar, position }
    }

    /// Erases the line for good.
    pub fn stop(&self) {
        self.bar.finish_and_clear();
    }
}

fn line(elapsed: Duration, position: Position) -> String {
    if elapsed < DELAY {
        return String::new();
    }
    let seconds = elapsed.as_secs();
    let Some((count, name, location)) = position else { return format!("{seconds} s") };
    let name = name.as_str().trim_start_matches("transform.");
    let place =
        location.position().map(|(_, line, _)| format!(", line {line}")).unwrap_or_default();
    format!("{seconds} s, step {count}: {name}{place}")
}

impl Observer for Progress {
    fn before_step(&self, step: Op, state: &TransformState) {
        let mut position = self.position.lock().unwrap_or_else(PoisonError::into_inner);
        let count = position.map_or(0, |(count, ..)| count) + 1;
        *position = Some((count, step.name(state), step.location(state)));
    }

    fn reads_failures(&self) -> bool {
        false
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_line_names_the_step_once_the_run_is_slow() {
        let location = Location::file_line_col(transform_ir::FileId::new("a.mlir"), 7, 1);
        let position = Some((12, OpName::get("transform.loop.unroll"), location));
        assert_eq!(line(Duration::from_millis(900), position), "");
        assert_eq!(
            line(Duration::from_millis(2500), position),
            "2 s, step 12: loop.unroll, line 7"
        );
    }
}
