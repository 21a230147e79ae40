//! A line on the terminal that says what a slow run is doing.

use std::io::Write;
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use transform_ir::{Location, Op, OpName};

use crate::{Observer, TransformState};

const REFRESH: Duration = Duration::from_millis(200);
const ERASE_LINE: &str = "\r\x1b[2K";

/// How many steps have begun, and the last of them.
type Position = Option<(u64, OpName, Location)>;

/// Draws from a thread of its own, so the line also appears during one long step.
pub(in crate::driver) struct Progress {
    position: Arc<Mutex<Position>>,
    painter: Mutex<Option<(Sender<()>, JoinHandle<()>)>>,
}

impl Progress {
    /// Runs that are shorter than this show nothing.
    pub const DELAY: Duration = Duration::from_secs(1);

    pub fn start(mut terminal: impl Write + Send + 'static, delay: Duration) -> Self {
        let position = Arc::new(Mutex::new(None));
        let (shared, start) = (Arc::clone(&position), Instant::now());
        let (stop, stopped) = mpsc::channel();
        let paint = move || {
            let mut has_drawn = false;
            while stopped.recv_timeout(if has_drawn { REFRESH } else { delay })
                == Err(RecvTimeoutError::Timeout)
            {
                let position = *shared.lock().unwrap_or_else(PoisonError::into_inner);
                // The cursor is left at the start, where any other output overwrites the line.
                let _ = write!(terminal, "{ERASE_LINE}{}\r", line(start.elapsed(), position));
                has_drawn = true;
            }
            if has_drawn {
                let _ = write!(terminal, "{ERASE_LINE}");
            }
        };
        let painter = thread::Builder::new().spawn(paint).ok().map(|thread| (stop, thread));
        Self { position, painter: Mutex::new(painter) }
    }

    /// Erases the line for good.
    pub fn stop(&self) {
        if let Some((stop, thread)) =
            self.painter.lock().unwrap_or_else(PoisonError::into_inner).take()
        {
            drop(stop);
            let _ = thread.join();
        }
    }
}

/// Leaves out the file's name, since a line that wraps cannot be erased.
fn line(elapsed: Duration, position: Position) -> String {
    let seconds = elapsed.as_secs();
    let Some((count, name, location)) = position else { return format!("{seconds} s") };
    let name = name.as_str().trim_start_matches("transform.");
    let place =
        location.position().map(|(_, line, _)| format!(", line {line}")).unwrap_or_default();
    format!("{seconds} s, step {count}: {name:.40}{place}")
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
    use std::io::{Read, pipe};

    use super::*;

    #[test]
    fn a_slow_run_draws_a_line_and_erases_it() {
        let (mut reader, writer) = pipe().unwrap();
        let progress = Progress::start(writer, Duration::ZERO);
        reader.read_exact(&mut [0; ERASE_LINE.len()]).unwrap();
        progress.stop();
        let rest = std::io::read_to_string(reader).unwrap();
        assert!(rest.ends_with(&format!(" s\r{ERASE_LINE}")), "{rest:?}");
    }

    #[test]
    fn a_quick_run_draws_nothing() {
        let (reader, writer) = pipe().unwrap();
        Progress::start(writer, Duration::from_secs(3600)).stop();
        assert_eq!(std::io::read_to_string(reader).unwrap(), "");
    }

    #[test]
    fn the_line_names_the_step() {
        let location = Location::file_line_col(transform_ir::FileId::new("a.mlir"), 7, 1);
        let position = Some((12, OpName::get("transform.loop.unroll"), location));
        assert_eq!(
            line(Duration::from_millis(2500), position),
            "2 s, step 12: loop.unroll, line 7"
        );
    }
}
