//! The site's own modules, in a browser that each test keeps to its end.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use tensormark_protocol::{
    Batch, CheckReply, CheckRequest, CheckerRequest, FirstCall, Loaded, Part, Request, Task, Trajectory,
    Trial,
};
use tensormark_run::Module;
use tensormark_suite::tensor::HostTensor;
use tensormark_suite::{Case, Contender, Number};

use crate::SEED;
use crate::support::{Family, Page, Server, dist};

thread_local! {
    static BROWSER: (Page, Server) = {
        let server = Server::plain(dist());
        // Any file of the site gives its origin, and this one starts nothing.
        let page = Page::open(Family::Chromium, &format!("{}worker.js", server.url));
        page.script(&(include_str!("relay.js").replace("export ", "") + "window.relay = relay;"), &[]);
        (page, server)
    };
}

/// Gives a later call's answer, since a call must leave its inputs as they were.
pub fn run(contender: &Contender, case: &Case) -> Result<(HostTensor, Loaded), String> {
    let (slot, task) = (0, Box::new(Task { case: case.clone(), contender: contender.clone(), seed: SEED }));
    let time = |part| Request::Time(Batch { slot, lead_in: 0, calls: 1, part, stack_words: 0, tick_ns: 0.0 });
    let requests = [
        Request::Load { slot, task },
        time(Part::Whole),
        time(Part::Casts),
        time(Part::Operation),
        Request::Answer { slot },
    ];
    let (loaded, _, _, _, last): (Loaded, f64, f64, f64, FirstCall) =
        ask(contender.engine.name(), &requests)?;
    Ok((last.output, loaded))
}

/// Natively, halves are rounded from f64 in two steps, and so now and then to another value than in a browser.
pub fn check(request: &CheckRequest) -> CheckReply {
    let [reply] = ask("checker", &[CheckerRequest::Check(Box::new(request.clone()))]).unwrap();
    reply
}

pub fn train(trial: &Trial) -> Result<Trajectory, String> {
    /// With numbers that JSON can carry.
    #[derive(Deserialize)]
    struct Relayed {
        parameters: Vec<Vec<Number>>,
        nan_count: u64,
        first_skipped_step: Option<usize>,
    }

    let [Relayed { parameters, nan_count, first_skipped_step }] =
        ask(Module::for_trials(&trial.contender).name, &[trial])?;
    let parameters = parameters.iter().map(|step| step.iter().map(|number| number.0).collect()).collect();
    Ok(Trajectory { parameters, nan_count, first_skipped_step })
}

fn ask<T: DeserializeOwned>(module: &str, requests: &[impl Serialize]) -> Result<T, String> {
    let arguments = [module.into(), serde_json::to_string(requests).unwrap().into()];
    let reply = BROWSER.with(|(page, _)| page.script("return relay(...arguments)", &arguments));
    serde_json::from_str(reply.as_str().unwrap()).unwrap()
}
