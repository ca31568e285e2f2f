//! The rules of a function that only computes a value from its arguments.

use faultmark_kit::callee::Invocation;
use faultmark_kit::{Answer, Raised, Value};

#[derive(Clone)]
pub struct Rules<Input> {
    pub read: fn(&[Value]) -> Result<Input, Raised>,
    pub solve: fn(Input) -> Value,
}

impl<Input> Rules<Input> {
    pub fn answer(&self, call: &mut Invocation) -> Answer {
        self.judge(&call.args)
    }

    pub fn judge(&self, args: &[Value]) -> Answer {
        (self.read)(args).map(self.solve)
    }
}
