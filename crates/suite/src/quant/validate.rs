//! Which QuantConfigs make sense.

use super::{ObserverType, QuantBackend, QuantConfig, QuantDType, QuantScheme, differs};
use crate::Problem;
use crate::problem::require;

impl QuantConfig {
    /// Refuses every value that would otherwise have no effect.
    pub fn validate(&self) -> Result<(), Problem> {
        let scheme = self.scheme;
        require!(
            scheme != QuantScheme::MixedPrecision,
            "scheme",
            "MixedPrecision chooses a scheme per layer, so it has no meaning for one tensor"
        );
        require!(
            self.backend == QuantBackend::Native,
            "backend",
            "{} is a native library and does not run in a browser; use Native",
            self.backend
        );
        require!(self.eps > 0.0 && self.eps.is_finite(), "eps", "must be a finite number above 0");
        require!(
            self.ch_axis.is_none() || self.channel_axis().is_some(),
            "ch_axis",
            "{scheme} has one scale for the whole tensor; leave `ch_axis` out, or use a per-channel scheme"
        );
        require!(
            self.group_size.is_none() || scheme == QuantScheme::GroupWise,
            "group_size",
            "{scheme} has no groups; leave `group_size` out, or use GroupWise"
        );
        require!(self.group_size != Some(0), "group_size", "must be at least 1");
        self.check_observer()?;
        self.check_codes()
    }

    fn check_observer(&self) -> Result<(), Problem> {
        let (scheme, observer, constant) = (self.scheme, self.observer_type, self.averaging_constant);
        require!(
            !matches!(observer, ObserverType::KlDivergence | ObserverType::Entropy),
            "observer_type",
            "the {observer} observer is not available; use MinMax, MovingAverage, Histogram or Percentile"
        );
        require!(
            !scheme.keeps_only_signs()
                || matches!(observer, ObserverType::MinMax | ObserverType::MovingAverage),
            "observer_type",
            "{scheme} has no range for the {observer} observer to trim; use MinMax or MovingAverage"
        );
        require!(constant > 0.0 && constant < 1.0, "averaging_constant", "must be above 0 and below 1");
        require!(
            observer == ObserverType::MovingAverage || !differs(constant, Self::default().averaging_constant),
            "averaging_constant",
            "the {observer} observer does not average; leave `averaging_constant` out, or use MovingAverage"
        );
        Ok(())
    }

    fn check_codes(&self) -> Result<(), Problem> {
        let (scheme, dtype) = (self.scheme, self.dtype);
        let (widest, written) = (self.widest_codes(), self.written_codes());
        let signs = scheme.keeps_only_signs();
        require!(!signs || dtype == QuantDType::I8, "dtype", "{scheme} codes are I8, not {dtype}");
        require!(
            !scheme.is_int4() || dtype.bytes() == 1,
            "dtype",
            "{scheme} codes are I8 or U8, not {dtype}"
        );
        for (field, code, end) in
            [("qint_min", written.min, widest.min), ("qint_max", written.max, widest.max)]
        {
            require!(!signs || code == end, field, "{scheme} codes always run from {widest}");
            let fits = (widest.min..=widest.max).contains(&code);
            require!(fits, field, "{code} is outside the codes of {scheme} {dtype}, which run from {widest}");
        }
        // A symmetric scheme needs a code on each side of zero.
        let least = if scheme.is_symmetric() { 2 } else { 1 };
        require!(written.steps() >= least, "qint_max", "must be at least {least} above `qint_min`");
        require!(self.codes().steps() >= least, "reduce_range", "the codes {written} are too few to halve");
        Ok(())
    }

    pub(crate) fn fits_rank(&self, rank: usize) -> Result<(), Problem> {
        let axis = self.channel_axis().unwrap_or(0);
        require!(axis < rank, "ch_axis", "axis {axis} is out of range for a tensor of rank {rank}");
        Ok(())
    }
}
