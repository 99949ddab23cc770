//! Every contender loads a case and answers once, and the outputs are judged together.

use futures_util::future::join_all;
use tensormark_protocol::{CheckReply, CheckRequest, Loaded, Output, Task};
use tensormark_suite::{Case, Contender, Suite};

use crate::budget::Budget;
use crate::{ContenderWorker, Host, Worker, WorkerError};

/// Each case takes the place of the one before, and stays until the next.
pub(super) const SLOT: u32 = 0;

pub struct FirstCheck {
    /// One per contender, in the order given.
    pub outputs: Vec<Result<FirstOutput, WorkerError>>,
    /// With one result for each of `outputs` that is `Ok`.
    pub reply: Result<CheckReply, WorkerError>,
}

pub struct FirstOutput {
    pub(super) loaded: Loaded,
    pub(super) call_ns: f64,
    pub(super) bytes: u64,
    pub(super) digest: u64,
}

/// Of `suite`, only the seed and the settings are read.
pub async fn first_check<L: Host>(
    host: &L,
    suite: &Suite,
    case: &Case,
    mut contenders: Vec<(&mut ContenderWorker<'_, L>, Contender)>,
) -> FirstCheck {
    let task =
        |contender: &Contender| Task { case: case.clone(), contender: contender.clone(), seed: suite.seed };
    let loads = join_all(contenders.iter_mut().map(|(worker, contender)| {
        let task = task(contender);
        worker.ask(async |worker| worker.load(SLOT, task).await)
    }))
    .await;

    // One at a time, since the first call's time is reported.
    let budget = Budget::of(suite);
    let (mut outputs, mut to_judge) = (Vec::new(), Vec::new());
    for ((worker, contender), loaded) in contenders.into_iter().zip(loads) {
        let call = async {
            let (loaded, limit_s) = (loaded?, budget.answer_limit_s(case, &contender));
            let answer = worker.ask(async |worker| worker.answer(SLOT, limit_s).await).await;
            let (call_ns, tensor) = answer.map_err(|error| budget.reword(error))?;
            budget.allows(call_ns)?;
            let (bytes, digest) = (tensor.bytes.len() as u64, tensor.digest());
            to_judge.push(Output { contender, tensor });
            Ok(FirstOutput { loaded, call_ns, bytes, digest })
        };
        outputs.push(call.await);
    }
    if to_judge.is_empty() {
        return FirstCheck { outputs, reply: Ok(CheckReply::default()) };
    }
    let request = CheckRequest {
        case: case.clone(),
        seed: suite.seed,
        outputs: to_judge,
        keep_outputs: suite.keep_outputs,
        measure_accuracy: suite.benchmark.enable_accuracy_testing,
    };
    FirstCheck { outputs, reply: host.check(request).await }
}
