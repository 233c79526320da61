#!/usr/bin/env bash
# Every run behind the accuracy tables in docs/. It resumes, so delete benchmarks/results to start afresh.
# Name sections to run only those: benchmarks/accuracy.sh auto_vectors dgl
set -euo pipefail
results=${RESULTS:-$(dirname "$0")/results}
both="--label-rate 0.05 --label-rate 1"
vector_suites="office-caltech reuters digits amazon-reviews heart"

run() { graphshift benchmark "${@:2}" --out "$results/$1" >/dev/null; }

auto_vectors() {
    for suite in $vector_suites; do
        run auto-vectors "$suite" $both
        run auto-vectors "$suite" $both --form skewed
        run auto-vectors "$suite" $both --form no-shift --seeds 3
    done
}

auto_graphs() {
    run auto-graphs tu-density $both
    run auto-graphs influence $both --seeds 2
    run auto-graphs herg $both --seeds 1
    run auto-graphs herg --label-rate 0.05
    run auto-graphs imdb-reddit $both --seeds 1
    run auto-graphs twitch --seeds 1
    for suite in tu-density influence; do run auto-graphs "$suite" $both --form no-shift --seeds 3; done
    run auto-graphs herg $both --form no-shift --seeds 1
}

skada() {
    for suite in $vector_suites; do
        run skada "$suite" $both --seeds 1 --methods source-only,skada --sweep classifier=logistic,nearest
    done
}

dgl() {
    rates="--label-rate 0.05 --label-rate 0.1 --label-rate 0.25 --label-rate 0.5"
    for suite in office-caltech reuters; do run "dgl-$suite" $suite --methods source-only,dgl-paper --seeds 1; done
    run dgl-reuters reuters --methods source-only,dgl-paper $rates
    run dgl-office-caltech office-caltech --methods source-only,dgl-paper $rates
}

dgl_sweeps() {
    lambdas=0.001,0.005,0.01,0.05,0.1,0.5,1,5,10
    for suite in office-caltech reuters; do
        few="$suite --label-rate 0.05 --methods dgl-rls"
        run dgl-sweeps $few --seeds 1 --sweep lambda1=$lambdas --sweep lambda2=$lambdas \
            --sweep xi=1,1.1,1.2,1.3,1.5,2,2.5,3,5
        run dgl-open-points $few,rls --seeds 2
        run dgl-open-points $few --seeds 2 --sweep cross_block=joint --sweep intercept=source,none \
            --sweep graph_sigma=0.5 --sweep neighbours=10 --sweep landmarks=1000
        run dgl-open-points $few --seeds 2 --set neighbours=10 --sweep lambda2=0.1,1
        run dgl-open-points $few --seeds 2 --set graph_sigma=0.5 --sweep lambda2=0.01,0.1
    done
}

neural() {
    run neural tu-density --task Mutagenicity --methods gat,dnan
    run neural influence --methods gat,dnan --seeds 3
    run neural twitch --methods gat,dnan --seeds 1
    run neural tu-density --task Mutagenicity --methods dnan-paper --seeds 2
    run neural influence --methods dnan-paper --seeds 1
    run neural tu-density --task "Mutagenicity sparse-dense" --methods gat,dnan --seeds 1 --umap
}

neural_short() {
    all="--seeds 1 --methods dnan-paper"
    run neural-short imdb-reddit $all --set epochs=3
    run neural-short imdb-reddit $all --set epochs=3 --authors-protocol
    run neural-short twitch $all --set epochs=1
    run neural-sweeps tu-density --seeds 1 --task "Mutagenicity sparse-dense" --methods dnan --set epochs=8 \
        --sweep latent=32,64,128,256,300 --sweep decoder=32,64,128,256,300 \
        --sweep entropy_weight=0.1,0.5,1,2,3,5 --sweep batch_size=64,128,256,512,1024
}

# Only this section's seconds are published, so run it on a quiet machine.
neural_time() {
    run neural-time imdb-reddit --task IMDB-REDDIT --seeds 1 --methods dnan-paper --set epochs=3 --set hidden=128
}

for section in ${@:-auto_vectors auto_graphs skada dgl dgl_sweeps neural neural_short neural_time}; do "$section"; done
