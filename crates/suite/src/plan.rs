//! Validating a whole suite.

use std::collections::{HashMap, HashSet};

use crate::problem::require;
use crate::{
    Case, CaseSpec, Contender, ContenderSpec, DType, Engine, OpKind, Problem, Problems, Suite, limits,
};

/// A suite that is safe to run.
#[derive(Clone, Debug, PartialEq)]
pub struct Plan {
    /// With defaults filled in, and only the contenders that will run.
    pub suite: Suite,
    /// Never empty. The first is the baseline.
    pub contenders: Vec<Contender>,
    /// By `enable_framework_comparison = false`.
    pub left_out_contenders: Vec<Contender>,
    /// With sweeps and `test_sizes` expanded.
    pub cases: Vec<Case>,
}

impl Plan {
    /// A suite that gives this plan again, left-out contenders and all.
    pub fn to_suite(&self) -> Suite {
        let mut suite = self.suite.clone();
        suite.contenders.extend(self.left_out_contenders.iter().map(Contender::to_spec));
        suite
    }
}

impl Suite {
    /// Validates everything, and reports the first problem of each table.
    pub fn plan(&self) -> Result<Plan, Problems> {
        let generated = self.benchmark.quantize_cases().map_err(|problem| problem.within("benchmark"));
        check_expansion(&self.cases, generated.as_ref().map_or(0, Vec::len))?;
        let mut problems = Vec::new();
        let mut suite = Suite { benchmark: self.benchmark.filled(), ..self.clone() };
        problems.extend(self.check_settings().err());
        problems.extend(self.check_left_out().err());

        match self.stability.as_ref().map(|config| config.resolve()).transpose() {
            Ok(stability) => suite.stability = stability,
            Err(problem) => problems.push(problem.within("stability")),
        }
        let mut contenders = self.resolve_contenders(&mut problems);
        let only =
            contenders.first().map(|it| it.engine).filter(|_| !self.benchmark.enable_framework_comparison);
        let left_out_contenders =
            contenders.extract_if(.., |it| only.is_some_and(|engine| it.engine != engine)).collect();
        suite.contenders = contenders.iter().map(Contender::to_spec).collect();
        let generated = generated.map_err(|problem| problems.push(problem)).unwrap_or_default();
        let cases = resolve_cases(&mut suite, generated, &contenders, &mut problems);

        if problems.is_empty() {
            problems.extend(self.check_amount(&cases, contenders.len()).err());
        }
        if problems.is_empty() {
            Ok(Plan { suite, contenders, left_out_contenders, cases })
        } else {
            Err(Problems(problems))
        }
    }

    fn check_settings(&self) -> Result<(), Problem> {
        let margin = self.margin_percent;
        require!((0.0..=100.0).contains(&margin), "margin_percent", "must be from 0 to 100, not {margin}");
        require!(i64::try_from(self.seed).is_ok(), "seed", "must be below 2^63, the largest integer in TOML");
        self.benchmark.validate().map_err(|problem| problem.within("benchmark"))
    }

    fn check_amount(&self, cases: &[Case], contenders: usize) -> Result<(), Problem> {
        require!(!cases.is_empty() || self.stability.is_some(), "cases", "the suite has no cases to run");
        let kept = cases.iter().map(|case| case.output_len() as u64).sum::<u64>() * (contenders as u64 + 1);
        let most = limits::KEPT_VALUES;
        require!(
            !self.keep_outputs || kept <= most,
            "keep_outputs",
            "the report would hold {kept} values, over the limit of {most}"
        );
        Ok(())
    }

    fn resolve_contenders(&self, problems: &mut Vec<Problem>) -> Vec<Contender> {
        let defaults = Engine::BUILT_IN.map(ContenderSpec::from);
        let specs = if self.contenders.is_empty() { &defaults[..] } else { &self.contenders };
        if specs.len() > limits::CONTENDERS {
            let message = format!("{} contenders are over the limit of {}", specs.len(), limits::CONTENDERS);
            problems.push(Problem::new("contenders", message));
            return Vec::new();
        }
        let mut names = Names::reserving(specs.iter().map(|spec| &spec.name));
        let mut contenders = Vec::new();
        for (index, spec) in specs.iter().enumerate() {
            let name = names.claim(&spec.name, || spec.default_name());
            match name.and_then(|name| Ok(Contender { name, ..spec.resolve()? })) {
                Ok(contender) => contenders.push(contender),
                Err(problem) => problems.push(problem.within(format!("contenders[{index}]"))),
            }
        }

        contenders
    }
}

/// Also writes each case's name and default options back into `suite`.
fn resolve_cases(
    suite: &mut Suite,
    generated: Vec<(String, CaseSpec)>,
    contenders: &[Contender],
    problems: &mut Vec<Problem>,
) -> Vec<Case> {
    let mut names = Names::reserving(suite.cases.iter().map(|spec| &spec.name));
    let mut cases = Vec::new();
    for (index, spec) in suite.cases.iter_mut().enumerate() {
        match resolve_case(spec, &mut names, contenders) {
            Ok(points) => cases.extend(points),
            Err(problem) => problems.push(problem.within(format!("cases[{index}]"))),
        }
    }
    for (field, mut spec) in generated {
        match resolve_case(&mut spec, &mut names, contenders) {
            Ok(points) => cases.extend(points),
            Err(problem) => problems.push(Problem::new(format!("benchmark.{field}"), problem.message)),
        }
    }
    cases
}

/// Each point of a sweep is a copy of its case, so this comes before any is made.
fn check_expansion(specs: &[CaseSpec], generated: usize) -> Result<(), Problem> {
    let points =
        |spec: &CaseSpec| spec.sweep.iter().flatten().map(|(_, sizes)| sizes.len()).max().unwrap_or(1);
    check_case_count(generated + specs.iter().map(points).sum::<usize>())?;
    let written = |spec: &CaseSpec| spec.inputs.iter().flat_map(|input| &input.values).flatten().count();
    let count: u64 = specs.iter().map(|spec| written(spec) as u64 * points(spec) as u64).sum();
    let most = limits::WRITTEN_VALUES;
    require!(
        count <= most,
        "",
        "{count} numbers in `values`, with sweeps expanded, are over the limit of {most}"
    );
    Ok(())
}

pub(super) fn check_case_count(count: usize) -> Result<(), Problem> {
    require!(count <= limits::CASES, "", "{count} cases are over the limit of {}", limits::CASES);
    Ok(())
}

fn resolve_case(
    spec: &mut CaseSpec,
    names: &mut Names,
    contenders: &[Contender],
) -> Result<Vec<Case>, Problem> {
    spec.name = Some(names.claim(&spec.name, || spec.default_name())?);
    let mut cases = spec.resolve()?;
    for case in &mut cases {
        check_size(case, contenders)?;
        if case.sweep.is_some() {
            case.name = names.unique(case.name.clone());
        }
    }
    let CaseSpec { name, inputs, sweep, .. } = std::mem::take(spec);
    *spec = CaseSpec { name, inputs, sweep, ..cases[0].to_spec() };
    Ok(cases)
}

fn check_size(case: &Case, contenders: &[Contender]) -> Result<(), Problem> {
    let dtypes = contenders.iter().flat_map(|contender| [contender.dtype, contender.compute]);
    let widest = dtypes.max_by_key(|dtype| dtype.bytes()).unwrap_or_default();
    let (mebibytes, most) = (case.bytes(widest).div_ceil(1 << 20), limits::CASE_BYTES >> 20);
    require!(
        mebibytes <= most,
        "inputs",
        "the tensors are too large: {mebibytes} MiB in {widest}, over the limit of {most} MiB per case"
    );
    let (elements, most) = (case.inputs[0].stored_len().max(case.output_len()), limits::QUANTIZED_ELEMENTS);
    require!(
        case.kind != OpKind::Quantize || elements <= most,
        "inputs",
        "{elements} elements are over the limit of {most} for `quantize`"
    );
    let of_all =
        |bytes: fn(&Case, DType) -> u64| contenders.iter().map(|it| bytes(case, it.dtype)).sum::<u64>();
    for (what, bytes, most) in [
        ("tensors", of_all(Case::bytes), limits::CASE_BYTES_OF_ALL),
        ("outputs", of_all(Case::checked_bytes), limits::OUTPUT_BYTES_OF_ALL),
    ] {
        let (mebibytes, most) = (bytes.div_ceil(1 << 20), most >> 20);
        require!(
            mebibytes <= most,
            "inputs",
            "the {what} of all contenders take {mebibytes} MiB, over the limit of {most} MiB per case; \
             make the case smaller, or run fewer contenders at a time"
        );
    }
    Ok(())
}

/// Given names must be unique; default names are made so.
struct Names {
    /// Each name in use, with the last suffix tried for it.
    taken: HashMap<String, usize>,
    given: HashSet<String>,
}

impl Names {
    fn reserving<'a>(given: impl Iterator<Item = &'a Option<String>>) -> Self {
        Self { taken: given.flatten().map(|name| (name.clone(), 1)).collect(), given: HashSet::new() }
    }

    fn claim(&mut self, given: &Option<String>, default: impl Fn() -> String) -> Result<String, Problem> {
        let most = limits::NAME_CHARS;
        let Some(name) = given else {
            // It is written back into the suite, where it must be valid, suffix and all.
            return Ok(self.unique(default().chars().take(most - " #0000".len()).collect()));
        };
        require!(!name.trim().is_empty(), "name", "a name cannot be blank");
        require!(name.chars().count() <= most, "name", "the limit is {most} characters");
        require!(self.given.insert(name.clone()), "name", "the name `{name}` is used twice");
        Ok(name.clone())
    }

    fn unique(&mut self, base: String) -> String {
        let (mut name, mut suffix) = (base.clone(), self.taken.get(&base).copied().unwrap_or(1));
        while self.taken.contains_key(&name) {
            suffix += 1;
            name = format!("{base} #{suffix}");
        }
        self.taken.insert(name.clone(), 1);
        self.taken.insert(base, suffix);
        name
    }
}
