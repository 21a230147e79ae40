//! Running a program so that nothing of it outlives the call, or this process.

use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::process::{Child, Command, ExitStatus};
use std::time::Duration;

use wait_timeout::ChildExt;

/// What a program has done.
pub(super) struct Finished {
    pub stdout: Vec<u8>,
    pub stderr: String,
    /// `None` if it was ended for taking too long.
    pub status: Option<ExitStatus>,
}

impl Finished {
    pub fn has_succeeded(&self) -> bool {
        self.status.is_some_and(|status| status.success())
    }
}

/// A program that has been started. Dropping this ends it.
///
/// The streams are files without names: they cannot fill up as pipes do, and outlive nothing.
pub(super) struct Running {
    child: Child,
    stdout: File,
    stderr: File,
    #[cfg(unix)]
    _group: group::Group,
}

impl Running {
    pub fn start(command: &mut Command, input: &[u8]) -> io::Result<Self> {
        let mut stdin = tempfile::tempfile()?;
        let stdout = tempfile::tempfile()?;
        let stderr = tempfile::tempfile()?;
        stdin.write_all(input)?;
        stdin.rewind()?;
        command.stdin(stdin).stdout(stdout.try_clone()?).stderr(stderr.try_clone()?);
        Ok(Self {
            #[cfg(unix)]
            _group: group::Group::around(command)?,
            child: command.spawn()?,
            stdout,
            stderr,
        })
    }

    pub fn wait(mut self, timeout: Duration) -> io::Result<Finished> {
        let status = self.child.wait_timeout(timeout)?;
        let stderr = String::from_utf8_lossy(&read_back(&self.stderr)?).into_owned();
        Ok(Finished { stdout: read_back(&self.stdout)?, stderr, status })
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        // These fail only if it is gone already.
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

fn read_back(mut file: &File) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.read_to_end(&mut bytes)?;
    Ok(bytes)
}

#[cfg(unix)]
mod group {
    use std::io;
    use std::os::unix::process::CommandExt;
    use std::process::{Child, Command, Stdio};

    /// A process group that is killed when this value is dropped or this process ends.
    ///
    /// Its leader waits for the end of a pipe from us, and then kills its own group. Unlike a signal
    /// handler, that works after SIGKILL too, and leaves the handlers of a host program alone.
    pub struct Group {
        leader: Child,
    }

    impl Group {
        /// Makes a group for `command` and all that it starts.
        pub fn around(command: &mut Command) -> io::Result<Self> {
            let leader = Command::new("/bin/sh")
                .args(["-c", "read -r line; kill -s KILL 0"])
                .process_group(0)
                .stdin(Stdio::piped())
                .stdout(Stdio::null())
                .stderr(Stdio::null())
                .spawn()?;
            command.process_group(leader.id().cast_signed());
            Ok(Self { leader })
        }
    }

    impl Drop for Group {
        fn drop(&mut self) {
            // Waiting closes the pipe first. It fails only if the leader is gone already.
            let _ = self.leader.wait();
        }
    }
}
