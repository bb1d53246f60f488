# The paper's ten open models on its exact prompts, sized for 80 GB GPUs:
#   snakemake --profile slurm --configfile config/replication.yaml
# The Llama models and Falcon 180B are gated: accept their licences, then `hf auth login`.
study: replication
scenarios: published
sessions: 500
conditions:
  - {name: default, unclear: invalid}  # The paper asked no follow-up.
models:
  # No session has as many as 16,384 tokens. Falcon and Llama 2 were trained on windows of 2,048
  # and 4,096, so they answer its later turns beyond what they were trained for.
  - &falcon
    name: falcon-7b-instruct
    backend: vllm
    model: tiiuae/falcon-7b-instruct
    gpus: 1  # its 71 heads cannot be split
    window: 16384
    chat_template: falcon
  - {<<: *falcon, name: falcon-40b-instruct, model: tiiuae/falcon-40b-instruct, gpus: 2, jobs: 2}
  - {<<: *falcon, name: falcon-180B-chat, model: tiiuae/falcon-180B-chat, gpus: 8, jobs: 2}

  - &llama2
    name: Llama-2-7b-chat-hf
    backend: vllm
    model: meta-llama/Llama-2-7b-chat-hf
    gpus: 1
    window: 16384
  - {<<: *llama2, name: Llama-2-13b-chat-hf, model: meta-llama/Llama-2-13b-chat-hf}
  - {<<: *llama2, name: Llama-2-70b-chat-hf, model: meta-llama/Llama-2-70b-chat-hf, gpus: 4, jobs: 2}

  # Its own window is 8,192, which the website's Arabic can exceed.
  - &llama3
    name: Meta-Llama-3-8B-Instruct
    backend: vllm
    model: meta-llama/Meta-Llama-3-8B-Instruct
    gpus: 1
    window: 16384
  - {<<: *llama3, name: Meta-Llama-3-70B-Instruct, model: meta-llama/Meta-Llama-3-70B-Instruct, gpus: 4, jobs: 2}

  # MPT has left Hugging Face, so these two are the paper's own answers.
  - {name: mpt-7b-chat, backend: published, model: mpt-7b-chat}
  - {name: mpt-30b-chat, backend: published, model: mpt-30b-chat}
