//! Questions and answers at a terminal.

use std::fmt::Display;
use std::io::{self, BufRead, Read, Write};

pub const RULES: &str = "\
Roll six dice and set aside at least one that scores. Then bank your points, or roll the rest
for more. A roll with nothing that scores is a Farkle, and loses the points of that turn.

  each 1          100      three 1s        1000      1 2 3 4 5 6   1500
  each 5           50      three 2s to 6s  200-600   three pairs   1500
  Each further die of a kind doubles the three.

Type ? at any time to see this again, or q to quit.";

/// The longest answer that is read, in bytes.
const LONGEST_LINE: u64 = 200;

/// Why a game ends before anyone has won.
pub enum Stop {
    Quit,
    Failed(io::Error),
}

impl From<io::Error> for Stop {
    fn from(error: io::Error) -> Stop {
        Stop::Failed(error)
    }
}

pub struct Console<'a> {
    pub input: &'a mut dyn BufRead,
    pub output: &'a mut dyn Write,
}

impl Console<'_> {
    pub fn say(&mut self, text: impl Display) -> io::Result<()> {
        writeln!(self.output, "{text}")
    }

    /// Asks until `read` accepts the answer, showing what it says against each one it refuses.
    pub fn ask<T>(
        &mut self,
        question: &str,
        read: impl Fn(&str) -> Result<T, String>,
    ) -> Result<T, Stop> {
        loop {
            write!(self.output, "{question} ")?;
            self.output.flush()?;
            let line = self.line()?;
            match line.trim().to_lowercase().as_str() {
                "q" | "quit" | "exit" => return Err(Stop::Quit),
                "?" | "help" => self.say(RULES)?,
                _ => match read(line.trim()) {
                    Ok(answer) => return Ok(answer),
                    Err(advice) => self.say(format_args!("  {advice}"))?,
                },
            }
        }
    }

    fn line(&mut self) -> Result<String, Stop> {
        let mut bytes = Vec::new();
        if (&mut self.input).take(LONGEST_LINE).read_until(b'\n', &mut bytes)? == 0 {
            return Err(Stop::Quit);
        }
        if !bytes.ends_with(b"\n") && bytes.len() as u64 == LONGEST_LINE {
            self.input.skip_until(b'\n')?;
        }
        Ok(String::from_utf8_lossy(&bytes)
            .replace(|c: char| c.is_control() || c == '\u{feff}', " "))
    }
}
