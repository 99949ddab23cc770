//! Builds the graphs, and checks what comes of them.

use rten_onnx::onnx::{DataType, Dimension, GraphProto, TensorProto};
use tensormark_onnx::writer::{self, Attribute};
use tensormark_onnx::{ImportOutcome, ImportRequest, Imported, import};
use tensormark_suite::{Case, LeftOut, Suite};

#[derive(Clone)]
pub struct Model {
    pub graph: GraphProto,
    opset: i64,
}

impl Model {
    pub fn opset(opset: i64) -> Self {
        Self { graph: GraphProto::default(), opset }
    }

    /// With a float input `x`.
    pub fn of(shape: &[usize]) -> Self {
        Self::opset(18).input("x", shape)
    }

    pub fn input(self, name: &str, shape: &[usize]) -> Self {
        self.typed_input(name, DataType::FLOAT, shape)
    }

    pub fn typed_input(mut self, name: &str, data_type: DataType, shape: &[usize]) -> Self {
        self.graph.input.push(writer::value(name, data_type, shape));
        self
    }

    /// Makes one axis of the latest input symbolic.
    pub fn symbolic(mut self, axis: usize, name: Option<&str>) -> Self {
        let tensor = self.graph.input.last_mut().unwrap().r#type.as_mut().unwrap().tensor_type.as_mut();
        tensor.unwrap().shape.as_mut().unwrap().dim[axis] =
            Dimension { dim_value: None, dim_param: name.map(Into::into) };
        self
    }

    pub fn constant(mut self, tensor: TensorProto) -> Self {
        self.graph.initializer.push(tensor);
        self
    }

    pub fn weight(self, name: &str, shape: &[usize]) -> Self {
        self.constant(writer::floats(name, shape, &vec![0.25; shape.iter().product()]))
    }

    pub fn number(self, name: &str, value: f32) -> Self {
        self.constant(writer::floats(name, &[], &[value]))
    }

    pub fn list(self, name: &str, values: &[i64]) -> Self {
        self.constant(writer::list(name, values))
    }

    /// `text` is the output, the operator and its inputs: `y = MatMul x w`. `_` omits an input.
    pub fn node(mut self, text: &str, attributes: &[(&str, Attribute)]) -> Self {
        let (outputs, call) = text.split_once(" = ").unwrap();
        let words: Vec<_> = call.split(' ').map(|word| if word == "_" { "" } else { word }).collect();
        let mut node = writer::node(words[0], &words[1..], "", attributes);
        node.output = outputs.split(' ').map(Into::into).collect();
        self.graph.node.push(node);
        self
    }

    /// Nodes without attributes, separated by semicolons.
    pub fn nodes(self, text: &str) -> Self {
        text.split("; ").fold(self, |model, node| model.node(node, &[]))
    }

    pub fn bytes(&self) -> Vec<u8> {
        writer::model(self.graph.clone(), self.opset)
    }

    #[track_caller]
    pub fn imported(&self) -> Imported {
        imported(self.bytes(), &[])
    }

    /// `cases` are TOML inline tables.
    #[track_caller]
    pub fn gives(&self, cases: &[&str]) {
        assert_cases(&self.imported().suite, cases);
    }

    /// The shape of the tensor `y`, as a layer that reads it sees it.
    #[track_caller]
    pub fn shape_of_y(&self) -> Vec<usize> {
        let cases = self.clone().nodes("probe = Softmax y").imported().suite.plan().unwrap().cases;
        cases.last().unwrap().output_shape.clone()
    }

    /// Why the node that makes `y` is left out.
    #[track_caller]
    pub fn reason_for_y(&self) -> String {
        let imported = self.clone().input("other", &[2]).nodes("kept = Relu other").imported();
        let has_y = |part: &LeftOut| part.nodes.iter().any(|node| node == "y");
        imported.suite.left_out.into_iter().find(has_y).expect("y is left out").reason.unwrap()
    }
}

pub fn ints(values: &[i64]) -> Attribute {
    Attribute::Ints(values.into())
}

pub fn outcome(bytes: Vec<u8>, dims: &[(&str, u64)]) -> ImportOutcome {
    let dims = dims.iter().map(|&(name, size)| (name.into(), size)).collect();
    import(&ImportRequest { name: "model".into(), dims }, std::io::Cursor::new(bytes))
}

#[track_caller]
pub fn imported(bytes: Vec<u8>, dims: &[(&str, u64)]) -> Imported {
    match outcome(bytes, dims) {
        ImportOutcome::Imported(imported) => imported,
        other => panic!("not imported: {other:?}"),
    }
}

#[track_caller]
pub fn failure(bytes: Vec<u8>, dims: &[(&str, u64)]) -> String {
    match outcome(bytes, dims) {
        ImportOutcome::Failed(message) => message,
        other => panic!("did not fail: {other:?}"),
    }
}

pub fn suite_of(cases: &[&str]) -> Suite {
    toml::from_str(&format!("cases = [{}]", cases.join(","))).unwrap()
}

/// Compares everything but names.
#[track_caller]
pub fn assert_cases(suite: &Suite, expected: &[&str]) {
    let nameless = |suite: &Suite| -> Vec<_> {
        suite.plan().unwrap().cases.into_iter().map(|case| Case { name: String::new(), ..case }).collect()
    };
    assert_eq!(nameless(suite), nameless(&suite_of(expected)));
}
