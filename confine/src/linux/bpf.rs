//! A seccomp filter with several outcomes, joined from seccompiler's filters, which have one each.

use std::collections::BTreeMap;
use std::io;
use std::os::fd::{FromRawFd, OwnedFd};

use seccompiler::{
    BackendError, BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition,
    SeccompFilter, SeccompRule,
};

use crate::OWN_PID;

const RETURN: u16 = (libc::BPF_RET | libc::BPF_K) as u16;
const JUMP: u16 = (libc::BPF_JMP | libc::BPF_JA) as u16;
/// Marks the places where a stage has no answer; each becomes a jump to the next stage.
const UNDECIDED: SeccompAction = SeccompAction::Trace(0xffff);
/// Has the call wait for a listener's answer. Without a listener it does nothing, and succeeds.
pub(super) const NOTIFY: SeccompAction = SeccompAction::Trace(0xfffe);

/// A test on a system call's argument, by its position.
#[derive(Clone, Copy)]
pub(super) enum Argument {
    Is(u8, u32),
    /// The bits under the mask have this value.
    Masked(u8, u32, u32),
    Null(u8),
}

/// A system call whose arguments pass all these tests. A stage either always tests a call, or never.
pub(super) type Case = (i64, Vec<Argument>);

/// These calls, whatever their arguments.
pub(super) fn any(calls: &[i64]) -> Vec<Case> {
    calls.iter().map(|call| (*call, Vec::new())).collect()
}

/// This call, when one argument has one of these values.
pub(super) fn one_of(call: i64, position: u8, values: &[u32]) -> Vec<Case> {
    values.iter().map(|value| (call, vec![Argument::Is(position, *value)])).collect()
}

#[derive(Clone)]
pub(super) struct Filter(Vec<libc::sock_filter>);

impl Filter {
    /// The first stage with a matching case decides a call.
    pub fn new(
        stages: Vec<(SeccompAction, Vec<Case>)>,
        otherwise: SeccompAction,
    ) -> io::Result<Self> {
        let mut program = Vec::new();
        for (action, cases) in stages.into_iter().filter(|(_, cases)| !cases.is_empty()) {
            let stage = compile(action, cases).map_err(io::Error::other)?;
            program.extend(stage.iter().zip((0..stage.len() as u32).rev()).map(
                |(step, steps_left)| {
                    let undecided = step.code == RETURN && step.k == u32::from(UNDECIDED);
                    let (code, k) =
                        if undecided { (JUMP, steps_left) } else { (step.code, step.k) };
                    libc::sock_filter { code, jt: step.jt, jf: step.jf, k }
                },
            ));
        }
        program.push(libc::sock_filter { code: RETURN, jt: 0, jf: 0, k: otherwise.into() });
        Ok(Self(program))
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let bytes = |step: &libc::sock_filter| {
            [&step.code.to_ne_bytes()[..], &[step.jt, step.jf], &step.k.to_ne_bytes()].concat()
        };
        self.0.iter().flat_map(bytes).collect()
    }

    /// Binds the calling thread and all that it starts. Does not allocate.
    pub fn install(&mut self) -> io::Result<()> {
        self.replace(NOTIFY.into(), libc::SECCOMP_RET_ERRNO);
        self.load(0).map(drop)
    }

    /// Does the same and returns a listener, or does nothing where the system will not give one.
    pub fn install_with_listener(&mut self) -> Option<OwnedFd> {
        self.replace(NOTIFY.into(), libc::SECCOMP_RET_USER_NOTIF);
        let listener = self.load(libc::SECCOMP_FILTER_FLAG_NEW_LISTENER);
        self.replace(libc::SECCOMP_RET_USER_NOTIF, NOTIFY.into());
        // SAFETY: with that flag the result is a new descriptor, which nothing else owns.
        listener.ok().map(|descriptor| unsafe { OwnedFd::from_raw_fd(descriptor as i32) })
    }

    fn replace(&mut self, old: u32, new: u32) {
        self.0.iter_mut().filter(|step| step.k == old).for_each(|step| step.k = new);
    }

    fn load(&mut self, flags: libc::c_ulong) -> io::Result<libc::c_long> {
        self.replace(OWN_PID, std::process::id());
        let program = libc::sock_fprog { len: self.0.len() as u16, filter: self.0.as_mut_ptr() };
        // SAFETY: `program` points to that many instructions, which the kernel copies before it returns.
        super::succeeded(unsafe {
            libc::syscall(libc::SYS_seccomp, libc::SECCOMP_SET_MODE_FILTER, flags, &program)
        })
    }
}

fn compile(action: SeccompAction, cases: Vec<Case>) -> Result<BpfProgram, BackendError> {
    let mut rules: BTreeMap<i64, Vec<SeccompRule>> = BTreeMap::new();
    for (call, tests) in cases {
        let alternatives = rules.entry(call).or_default();
        if !tests.is_empty() {
            alternatives.push(SeccompRule::new(
                tests.into_iter().map(condition).collect::<Result<_, _>>()?,
            )?);
        }
    }
    SeccompFilter::new(rules, UNDECIDED, action, std::env::consts::ARCH.try_into()?)?.try_into()
}

fn condition(test: Argument) -> Result<SeccompCondition, BackendError> {
    use SeccompCmpArgLen::{Dword, Qword};
    match test {
        Argument::Is(position, value) => {
            SeccompCondition::new(position, Dword, SeccompCmpOp::Eq, value.into())
        }
        Argument::Masked(position, mask, value) => SeccompCondition::new(
            position,
            Dword,
            SeccompCmpOp::MaskedEq(mask.into()),
            value.into(),
        ),
        Argument::Null(position) => SeccompCondition::new(position, Qword, SeccompCmpOp::Eq, 0),
    }
}
