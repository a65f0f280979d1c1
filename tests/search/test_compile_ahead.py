import slufst
from slufst.search import nbest, strings, valued_graph
from slufst.search.compile_ahead import compile_last_kernels
from tests import toys


def test_it_compiles_for_the_types_that_decoding_uses(trip_models, tmp_path):
    patterns = slufst.train(grammars=toys.write_grammar(tmp_path, "public <intent:go> = to <a>; public <a> = rome;"))
    for model in (trip_models["crf"], patterns):
        model.decode(toys.sausage("to rome|home"))
    kernels = valued_graph.number_phrases, nbest.structured, nbest.parses, strings._cheapest
    used = [list(kernel.signatures) for kernel in kernels]
    compile_last_kernels()
    assert [kernel.signatures for kernel in kernels] == used
