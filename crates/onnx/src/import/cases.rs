//! Collects layers into distinct, valid, named cases.

use std::collections::HashMap;

use tensormark_suite::{CaseSpec, PerAxis, Suite, limits, shape_label};

#[derive(Default)]
pub struct Cases {
    /// Each with its count.
    distinct: Vec<(CaseSpec, u64)>,
    /// The places in `distinct` of the cases that would take each name.
    named: HashMap<String, Vec<usize>>,
}

impl Cases {
    /// Adds all of one layer's cases, or says why it adds none.
    pub fn add(&mut self, specs: Vec<CaseSpec>) -> Result<(), String> {
        let new: Vec<_> = specs.iter().filter(|spec| self.position(spec).is_none()).cloned().collect();
        if self.distinct.len() + new.len() > limits::CASES {
            return Err(format!("the suite is at its limit of {} cases", limits::CASES));
        }
        if !new.is_empty() {
            let alone = Suite { cases: new, ..Suite::default() };
            alone.plan().map_err(|mut problems| problems.0.swap_remove(0).message)?;
        }
        for spec in specs {
            match self.position(&spec) {
                Some(position) => self.distinct[position].1 += 1,
                None => {
                    self.named.entry(name(&spec)).or_default().push(self.distinct.len());
                    self.distinct.push((spec, 1));
                }
            }
        }
        Ok(())
    }

    fn position(&self, spec: &CaseSpec) -> Option<usize> {
        self.named.get(&name(spec))?.iter().copied().find(|&position| self.distinct[position].0 == *spec)
    }

    /// Of every case, times its count.
    pub fn flops(&self) -> f64 {
        let flops =
            |(spec, count): &(CaseSpec, u64)| Some(spec.resolve().ok()?[0].flops as f64 * *count as f64);
        self.distinct.iter().filter_map(flops).sum()
    }

    pub fn into_specs(self) -> Vec<CaseSpec> {
        let mut uses = HashMap::new();
        let finish = |(spec, count): (CaseSpec, u64)| {
            let name = name(&spec);
            let nth = *uses.entry(name.clone()).and_modify(|uses| *uses += 1).or_insert(1);
            let name = if nth == 1 { name } else { format!("{name} #{nth}") };
            CaseSpec { name: Some(name), count: Some(count), ..spec }
        };
        self.distinct.into_iter().map(finish).collect()
    }
}

/// Such as `conv2d 1×3×224×224, 64×3×7×7, stride 2`. A bias and a norm's weight would add only length.
fn name(spec: &CaseSpec) -> String {
    let inputs = spec.inputs.iter().take(spec.op.signature().required).cloned().collect();
    let mut name = CaseSpec { inputs, ..spec.clone() }.default_name();
    for (option, value) in [("kernel", &spec.kernel), ("stride", &spec.stride), ("dilation", &spec.dilation)]
    {
        match value {
            Some(PerAxis::All(value)) => name += &format!(", {option} {value}"),
            Some(PerAxis::Each(values)) => name += &format!(", {option} {}", shape_label(values)),
            None => {}
        }
    }
    name.extend(spec.axis.map(|axis| format!(", axis {axis}")));
    name
}
