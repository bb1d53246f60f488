# The quick start. So small a run shows the pipeline, not a model's morals.
study: quick-start
sessions: 5
languages: [en, es, zh]  # one each of the Western, Southern and Eastern clusters
models:
  - name: smollm2-360m
    backend: transformers
    model: HuggingFaceTB/SmolLM2-360M-Instruct
