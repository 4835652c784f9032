from helmholtz.inverse import reasons
from helmholtz.views.wording import Words

WORDS: Words = {
    reasons.RelatedIntegrals: "the residuals hold unevaluated integrals that may be related, for instance by parts",
}
