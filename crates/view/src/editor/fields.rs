//! Every key of a suite, described for the form. A test holds this to the JSON Schema and to the real defaults.

use tensormark_suite::{
    DType, Device, Engine, Fill, ObserverType, OpKind, OptimizerKind, QuantBackend, QuantDType, QuantScheme,
    ReduceRange, Scenario, WeightFormat,
};

use super::Control::{
    self, Choice, Choices, Module, Names, Number, Numbers, PerAxis, Shape, Sweep, Switch, Text,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Table {
    Suite,
    Benchmark,
    Stability,
    Optimizer,
    Contender,
    Case,
    Input,
    View,
    Quant,
    LeftOut,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Control(Control),
    Table(Table),
    List(Table),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Field {
    pub key: &'static str,
    pub label: &'static str,
    pub kind: Kind,
    /// The value that leaving the key out stands for, if there is one.
    pub default: &'static str,
    /// Shown in an empty field that has no such value.
    pub placeholder: &'static str,
    pub hint: &'static str,
    /// Kept behind "More options" until it is used.
    pub is_rare: bool,
}

impl Field {
    pub(super) const fn new(key: &'static str, label: &'static str, kind: Kind) -> Self {
        Self { key, label, kind, default: "", placeholder: "", hint: "", is_rare: false }
    }

    const fn default(self, default: &'static str) -> Self {
        Self { default, ..self }
    }

    const fn placeholder(self, placeholder: &'static str) -> Self {
        Self { placeholder, ..self }
    }

    const fn hint(self, hint: &'static str) -> Self {
        Self { hint, ..self }
    }

    const fn rare(self) -> Self {
        Self { is_rare: true, ..self }
    }

    /// For a case's keys: an option applies only to the operations whose signature lists it.
    pub(super) fn applies_to(&self, op: Option<OpKind>) -> bool {
        let takes = |op: &OpKind| op.signature().options.contains(&self.key);
        op.as_ref().is_some_and(takes) || !OpKind::ALL.iter().any(takes)
    }
}

const fn field(key: &'static str, label: &'static str, control: Control) -> Field {
    Field::new(key, label, Kind::Control(control))
}

impl Table {
    pub fn fields(self) -> &'static [Field] {
        match self {
            Self::Suite => SUITE,
            Self::Benchmark => BENCHMARK,
            Self::Stability => STABILITY,
            Self::Optimizer => OPTIMIZER,
            Self::Contender => CONTENDER,
            Self::Case => CASE,
            Self::Input => INPUT,
            Self::View => VIEW,
            Self::Quant => QUANT,
            Self::LeftOut => LEFT_OUT,
        }
    }
}

const SUITE: &[Field] = &[
    field("name", "Name", Text),
    field("description", "Description", Text),
    field("seed", "Seed", Number).default("0").hint("The same seed gives the same inputs"),
    field("margin_percent", "Margin, %", Number).default("2").hint("Closer than this is equivalent"),
    field("keep_outputs", "Keep every output value in the report", Switch).default("false"),
    field("workload", "The cases are one workload", Switch).default("false").rare(),
    field("float_stand_in", "Float layers stand in for quantized ones", Switch).default("false").rare(),
    Field::new("cases", "Cases", Kind::List(Table::Case)),
    Field::new("contenders", "Contenders", Kind::List(Table::Contender)),
    Field::new("left_out", "Left out of the model", Kind::List(Table::LeftOut)).rare(),
    Field::new("benchmark", "Measuring", Kind::Table(Table::Benchmark)),
    Field::new("stability", "Optimizer stability", Kind::Table(Table::Stability)),
];

const LEFT_OUT: &[Field] = &[
    field("what", "What", Text),
    field("reason", "Why", Text),
    field("share_percent", "Share of the arithmetic, %", Number).placeholder("unknown"),
    field("nodes", "Nodes", Names).rare(),
];

const BENCHMARK: &[Field] = &[
    field("iterations", "Least timed calls", Number).placeholder("automatic"),
    field("warmup_iterations", "Least warm-up calls", Number).placeholder("automatic"),
    field("benchmark_timeout_s", "Budget, s", Number).default("30").hint("Per contender and case"),
    field("time_limit_s", "Time limit, s", Number).hint("For the whole run"),
    field("test_sizes", "Quantize sizes", Numbers).hint("One case per size and config"),
    field("enable_memory_profiling", "Record peak memory", Switch).default("true"),
    field("enable_accuracy_testing", "Record accuracy figures", Switch).default("true"),
    field("enable_framework_comparison", "Run engines other than the baseline's", Switch).default("true"),
    Field::new("quantization_configs", "Quantization configs", Kind::List(Table::Quant)),
];

const STABILITY: &[Field] = &[
    field("num_steps", "Steps", Number).default("100"),
    field("tolerance", "Tolerance per step", Number).default("1e-6"),
    field("max_param_magnitude", "Largest norm", Number).default("1e10"),
    field("min_progress", "Least progress", Number).default("1e-8"),
    field("device", "Device", Choice(Device::NAMES)).default("cpu"),
    field("scenarios", "Scenarios", Choices(Scenario::NAMES)),
    Field::new("optimizers", "Optimizers", Kind::List(Table::Optimizer)),
];

const OPTIMIZER: &[Field] = &[
    field("kind", "Kind", Choice(OptimizerKind::NAMES)),
    field("lr", "Learning rate", Number).placeholder("default"),
    field("weight_decay", "Weight decay", Number).placeholder("default"),
    field("momentum", "Momentum", Number).placeholder("default"),
    field("dampening", "Dampening", Number).placeholder("default"),
    field("betas", "Betas", Numbers).placeholder("default"),
    field("alpha", "Alpha", Number).placeholder("default"),
    field("eps", "Epsilon", Number).placeholder("default"),
    field("nesterov", "Nesterov", Switch).default("false"),
    field("amsgrad", "AMSGrad", Switch).default("false"),
    field("centered", "Centered", Switch).default("false"),
];

const CONTENDER: &[Field] = &[
    field("engine", "Engine", Choice(Engine::NAMES)),
    field("dtype", "Stored as", Choice(DType::NAMES)).default("f32"),
    field("compute", "Computed in", Choice(DType::NAMES)).placeholder("as stored"),
    field("weights", "Quantized weights", Choice(WeightFormat::NAMES)).placeholder("as stored"),
    field("name", "Name", Text).placeholder("automatic").rare(),
    field("handicap_percent", "Handicap, %", Number).default("0").rare(),
    field("module", "Your own build", Module).hint("A file made by tensormark build").rare(),
];

const CASE: &[Field] = &[
    field("op", "Operation", Choice(OpKind::NAMES)),
    field("name", "Name", Text).placeholder("automatic"),
    field("count", "Uses per pass", Number).default("1"),
    Field::new("inputs", "Inputs", Kind::List(Table::Input)),
    field("kernel", "Kernel", PerAxis),
    field("stride", "Stride", PerAxis).placeholder("default"),
    field("padding", "Padding", PerAxis).default("0"),
    field("dilation", "Dilation", PerAxis).default("1"),
    field("groups", "Groups", Number).default("1"),
    field("output_padding", "Output padding", PerAxis).default("0"),
    field("axis", "Axis", Number).default("-1"),
    field("eps", "Epsilon", Number).default("1e-5"),
    field("causal", "Causal", Switch).default("false"),
    field("flash", "Use candle's flash_attn", Switch).default("false"),
    field("to", "To", Choice(DType::NAMES)),
    Field::new("config", "Quantization", Kind::Table(Table::Quant)),
    field("sweep", "Sweep", Sweep).hint("Put n in a shape, then write n = 64, 128, 256"),
];

const INPUT: &[Field] = &[
    field("shape", "Shape", Shape).placeholder("such as 1x3x224x224"),
    field("fill", "Fill", Choice(Fill::NAMES)).default("uniform").rare(),
    field("values", "Values", Numbers).hint("Repeated; nan and inf too").rare(),
    field("scale", "Scale", Number).default("1").rare(),
    field("offset", "Offset", Number).default("0").rare(),
    Field::new("view", "View", Kind::List(Table::View)).rare(),
];

const VIEW: &[Field] = &[
    field("transpose", "Transpose two axes", Numbers),
    field("narrow", "Narrow: axis, start, length", Numbers),
    field("broadcast", "Broadcast to", Shape),
];

const QUANT: &[Field] = &[
    field("scheme", "Scheme", Choice(QuantScheme::NAMES)).default("PerTensorAffine"),
    field("dtype", "Codes", Choice(QuantDType::NAMES)).default("I8"),
    field("observer_type", "Observer", Choice(ObserverType::NAMES)).default("MinMax"),
    field("ch_axis", "Channel axis", Number).rare(),
    field("group_size", "Group size", Number).rare(),
    field("qint_min", "Least code", Number).rare(),
    field("qint_max", "Greatest code", Number).rare(),
    field("reduce_range", "Reduce range", Choice(ReduceRange::NAMES)).default("None").rare(),
    field("eps", "Least scale", Number).default("1e-8").rare(),
    field("averaging_constant", "Averaging constant", Number).default("0.01").rare(),
    field("backend", "Backend", Choice(QuantBackend::NAMES)).default("Native").rare(),
    field("enable_fake_quant", "Fake quantization", Switch).default("false").rare(),
];
