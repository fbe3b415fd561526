import numpy as np
import pytest
from scipy.sparse import csr_array
from sklearn.naive_bayes import MultinomialNB

torch = pytest.importorskip("torch", reason='torch is an optional extra: pip install ".[torch]"')

from wordodds.apps.torch_bayes import TorchNaiveBayes, to_tensor  # noqa: E402


@pytest.mark.parametrize("sparse", [True, False])
def test_it_agrees_with_scikit_learn_and_survives_its_state_dict(sparse):
    rng = np.random.default_rng(0)
    counts, classes = csr_array(rng.poisson(0.4, (60, 30))), rng.integers(3, size=60)
    tensor = to_tensor(counts) if sparse else to_tensor(counts).to_dense()
    model = TorchNaiveBayes(30, 3)
    model.load_state_dict(
        TorchNaiveBayes(30, 3, 0.5).fit(tensor, torch.tensor(classes)).state_dict()
    )
    theirs = MultinomialNB(alpha=0.5).fit(counts, classes)
    np.testing.assert_allclose(model(tensor), theirs.predict_joint_log_proba(counts), rtol=1e-5)
    assert model.predict(tensor).tolist() == theirs.predict(counts).tolist()
