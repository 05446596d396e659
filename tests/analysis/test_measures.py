import pytest

from sitegen.analysis.measures import BY_SPELLING, MEASURES
from sitegen.analysis.names import meaning

# For each row of the table, names as trainers log them.
HIGHER = {
    "rating": "Self-play/ELO",
    "return": "charts/episodic_return|AverageEpRet|eprewmean|episode/score",
    "reward": "rollout/ep_rew_mean|rewards/accuracy_reward/mean|rewards/step",
    "PQ": "coco_panoptic/PQ",
    "NDS": "NuScenes metric/pred_instances_3d_NuScenes/NDS",
    "HOTA": "motchallenge-metric/HOTA",
    "MOTA": "val/MOTA",
    "mAP": "metrics/mAP50-95(B)|metrics/mAP_0.5:0.95|coco/bbox_mAP|coco/AP",
    "mAP at one overlap": "metrics/mAP50(B)|metrics/mAP_0.5|coco/bbox_mAP_75|coco/AP .5",
    "mIoU": "eval_mean_iou|val_mIoU|val_mean_io_u",
    "Dice": "val_mean_dice|mDice",
    "IoU": "jaccard|eval_iou_road",
    "SI-SDR": "val_si-sdr|SI_SNR",
    "SDR": "valid/nsdr",
    "PESQ": "PESQ",
    "STOI": "test_estoi",
    "MOS": "val/utmos",
    "inception score": "inception_score",
    "CLIP score": "val/clip_score",
    "PSNR": "metrics/Set5/psnr",
    "SSIM": "ms_ssim",
    "delta": "metrics/delta1|delta_1",
    "PCK": "PCK",
    "top-1 accuracy": "eval_top1|accuracy/top1|Acc@1|test_acc1|val/acc_top1",
    "F1": "eval_f1|val_F1Score|macro_f1_score",
    "accuracy": "val/MulticlassAccuracy|Accuracy/epoch",
    "balanced accuracy": "validation_bacc",
    "normalised accuracy": "hellaswag/acc_norm",
    "exact match": "em|gsm8k/exact_match",
    "pass rate": "pass@1|humaneval/pass_at_1",
    "BLEU": "eval_bleu|BLEU-4",
    "chrF": "eval_chrf|chrF",
    "ROUGE-L": "eval_rougeL",
    "ROUGE": "eval_rouge1|rougeLsum",
    "CIDEr": "CIDEr",
    "METEOR": "METEOR",
    "BERTScore": "bertscore|eval_bertscore_f1",
    "success rate": "pc_success|Evaluation/SuccessRate",
    "SPL": "eval_metrics/spl",
    "win rate": "test_battle_won_mean",
    "normalised score": "d4rl_normalized_score",
    "nDCG": "ndcg@10",
    "MRR": "eval_cosine_mrr@10",
    "hit rate": "HR@10|hits@1",
    "AUROC": "val_auc|val_BinaryAUROC|test_roc_auc",
    "AUPRC": "epoch_prc",
    "MCC": "eval_matthews_correlation",
    "kappa": "kappa",
    "Spearman": "eval_sts-dev_spearman_cosine",
    "Pearson": "eval_pearsonr",
    "R2": "val_r2",
    "fitness": "fitness",
    "GLUE score": "eval_combined_score",
    "log-likelihood": "val_log_likelihood",
    "score": "valid-score",
    "top-k accuracy": "eval_top5|val/acc_top5|val_top_k_categorical_accuracy",
    "precision": "metrics/precision(B)",
    "recall": "recall@20",
    "average recall": "coco/AR",
    "specificity": "val_specificity",
    "token accuracy": "eval_mean_token_accuracy",
    "preference accuracy": "rewards/accuracies",
    "margin": "rewards/margins",
}
LOWER = {
    "WER": "eval_wer|word_error_rate",
    "CER": "valid/cer_ctc",
    "EER": "val_EER",
    "DER": "DiarizationErrorRate",
    "minDCF": "minDCF",
    "MCD": "val/mcd",
    "FID": "Metrics/fid50k_full",
    "FVD": "fvd2048_16f",
    "FAD": "fad",
    "KID": "kid|kid50k_full",
    "LPIPS": "val/lpips",
    "NIQE": "niqe",
    "AbsRel": "abs_rel",
    "SILog": "silog",
    "EPE": "sintel/epe",
    "MPJPE": "PA-MPJPE",
    "NME": "NME",
    "Chamfer distance": "val/chamfer_distance",
    "Hausdorff distance": "val_hd95",
    "ADE": "val_minADE",
    "FDE": "val_minFDE",
    "TER": "eval_ter",
    "RMSE": "val_root_mean_squared_error",
    "MAE": "val_speed_mae|mean_absolute_error",
    "MSE": "val_MeanSquaredError",
    "MAPE": "mean_absolute_percentage_error",
    "sMAPE": "smape",
    "MASE": "val_MASE",
    "CRPS": "crps",
    "error": "test_class_error|top1_err",
    "Brier score": "brier_score",
    "ECE": "val/ece",
    "loss": "eval_loss|loss_giou|dice_loss|duration_loss|Loss/train|loss_metrics/global_avg_loss",
    "cross-entropy": "validation_0-logloss|val_bce|negative_log_likelihood",
    "perplexity": "wikitext/word_perplexity",
    "bits per byte": "val/bpb|wikitext/bits_per_byte",
    "bits per character": "valid_bpc",
    "bits per dimension": "test_bpd",
}
NEITHER = {
    "loading time": "data",
    "KL": "losses/approx_kl",
    "learning rate": "x/lr0|Loss/learning_rate|lr-AdamW",
    "momentum": "momentum",
    "gradient norm": "grad-norm|grdn",
    "policy change": "losses/clipfrac|train/clip_fraction",
    "equal-reward share": "frac_reward_zero_std",
    "truncated share": "",  # only dialects name it
    "internal": "losses/entropy|losses/explained_variance|losses/q_values",
    "time": "step_s|smp/s|timing_s/reward|reward_time|eval_samples_per_second",
    "duration": "mean_inference_ms",
    "speed": "charts/SPS|total_flos",
    "hardware": "mem_gb",
    "counter": "train/global_step|n_episodes|num_tokens",
    "unknown": "anomaly_score|top_p|forward_pass",
}
EXAMPLES = [
    (name, row, goal)
    for goal, rows in (("max", HIGHER), ("min", LOWER), (None, NEITHER))
    for row, names in rows.items()
    for name in filter(None, names.split("|"))
]


@pytest.mark.parametrize(("name", "row", "goal"), EXAMPLES)
def test_a_name_finds_its_row(name, row, goal):
    assert (meaning(name).measure.name, meaning(name).goal) == (row, goal)


def test_every_row_has_an_example():
    assert {measure.name for measure in MEASURES} == {*HIGHER, *LOWER, *NEITHER}


def test_every_spelling_reaches_its_row_and_no_other():
    for measure in MEASURES:
        for spelling in measure.spellings.split():
            assert BY_SPELLING[spelling] is measure
            assert meaning(f"val/{spelling.replace('#', '7')}").measure is measure, spelling


@pytest.mark.parametrize("name", ["n_success", "hellaswag/acc_stderr", "loss/dice", "map_size"])
def test_counts_and_statistics_of_a_measure_have_no_direction(name):
    assert meaning(name).goal is None
