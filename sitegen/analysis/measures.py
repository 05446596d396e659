"""The table of what people measure: each measure's spellings, its kind and its direction."""

from dataclasses import dataclass
from typing import Literal

from sitegen.model import Goal

Kind = Literal["rating", "reward", "score", "loss", "optimizer", "other", "internal", "system"]


@dataclass(frozen=True, slots=True, eq=False)
class Measure:
    """One row of the table.

    A spelling is a word of a metric's name, or neighbouring words joined by `_`. A `#` stands
    for any number. Rows with one name are one quantity.
    """

    name: str
    kind: Kind
    goal: Goal | None
    spellings: str
    held_out: bool = False  # it is hardly ever measured on training data
    beside_loss: bool = False  # trainers log it beside the loss, which remains their result
    alone: bool = False  # too vague to mean anything beside other words, as in `anomaly_score`


# Of two metrics of one kind and split, the one in the higher row is the headline.
MEASURES = (
    # Reinforcement learning
    Measure("rating", "rating", "max", "elo trueskill"),
    Measure("return", "reward", "max", "return returns ret eprewmean episode_score ep_r"),
    Measure("reward", "reward", "max", "reward rewards rew rwrd"),
    # Detection, segmentation and tracking
    Measure("PQ", "score", "max", "pq panoptic_quality", held_out=True),
    Measure("NDS", "score", "max", "nds", held_out=True),
    Measure("HOTA", "score", "max", "hota", held_out=True),
    Measure("MOTA", "score", "max", "mota", held_out=True),
    Measure("mAP", "score", "max", "map ap average_precision", held_out=True),
    Measure("mAP at one overlap", "score", "max", "map# ap#", held_out=True),
    Measure("mIoU", "score", "max", "miou mean_iou mean_io_u", held_out=True),
    Measure("Dice", "score", "max", "dice m_dice mdice dsc"),
    Measure("IoU", "score", "max", "iou io_u jaccard"),
    # Speech recognition, speakers and separation
    Measure("WER", "score", "min", "wer word_error"),
    Measure("CER", "score", "min", "cer char_error character_error"),
    Measure("EER", "score", "min", "eer equal_error"),
    Measure("DER", "score", "min", "der diarization_error"),
    Measure("minDCF", "score", "min", "mindcf min_dcf"),
    Measure("SI-SDR", "score", "max", "sisdr sisnr sisdri sisnri si_sdr si_snr si_sdri si_snri"),
    Measure("SDR", "score", "max", "sdr sdri nsdr"),
    Measure("PESQ", "score", "max", "pesq", held_out=True),
    Measure("STOI", "score", "max", "stoi estoi", held_out=True),
    Measure("MOS", "score", "max", "mos utmos dnsmos", held_out=True),
    Measure("MCD", "score", "min", "mcd", held_out=True),
    # Generation and restoration
    Measure("FID", "score", "min", "fid fid# frechet_inception", held_out=True),
    Measure("FVD", "score", "min", "fvd fvd#", held_out=True),
    Measure("FAD", "score", "min", "fad", held_out=True),
    Measure("KID", "score", "min", "kid kid#", held_out=True),
    Measure("inception score", "score", "max", "inception_score is50", held_out=True),
    Measure("CLIP score", "score", "max", "clipscore clip_score", held_out=True),
    Measure("PSNR", "score", "max", "psnr", held_out=True),
    Measure("SSIM", "score", "max", "ssim msssim", held_out=True),
    Measure("LPIPS", "score", "min", "lpips"),
    Measure("NIQE", "score", "min", "niqe", held_out=True),
    # Depth, flow, pose, shape and trajectories
    Measure("AbsRel", "score", "min", "absrel abs_rel"),
    Measure("delta", "score", "max", "delta#"),
    Measure("SILog", "score", "min", "silog"),
    Measure("EPE", "score", "min", "epe aepe"),
    Measure("MPJPE", "score", "min", "mpjpe"),
    Measure("PCK", "score", "max", "pck pck# pckh"),
    Measure("NME", "score", "min", "nme"),
    Measure("Chamfer distance", "score", "min", "chamfer"),
    Measure("Hausdorff distance", "score", "min", "hausdorff hd95"),
    Measure("ADE", "score", "min", "ade minade min_ade"),
    Measure("FDE", "score", "min", "fde minfde min_fde"),
    # Classification
    Measure("top-1 accuracy", "score", "max", "top1 acc1 prec1 top1_acc top1_accuracy acc_top1"),
    Measure("F1", "score", "max", "f1 fscore f_score fmeasure f_measure"),
    Measure("accuracy", "score", "max", "accuracy acc"),
    Measure("balanced accuracy", "score", "max", "bacc bal_acc balanced_accuracy balanced_acc"),
    Measure("normalised accuracy", "score", "max", "acc_norm"),
    Measure("exact match", "score", "max", "em exact exact_match"),
    Measure("pass rate", "score", "max", "pass# pass_at pass_rate"),
    # Text
    Measure("BLEU", "score", "max", "bleu bleu# sacrebleu", held_out=True),
    Measure("chrF", "score", "max", "chrf chr_f", held_out=True),
    Measure("ROUGE-L", "score", "max", "rougel rouge_l", held_out=True),
    Measure("ROUGE", "score", "max", "rouge rouge# rougelsum", held_out=True),
    Measure("CIDEr", "score", "max", "cider cid_er", held_out=True),
    Measure("METEOR", "score", "max", "meteor", held_out=True),
    Measure("BERTScore", "score", "max", "bertscore bert_score", held_out=True),
    Measure("TER", "score", "min", "ter", held_out=True),
    # Control and games
    Measure("success rate", "score", "max", "success successes"),
    Measure("SPL", "score", "max", "spl"),
    Measure("win rate", "score", "max", "winrate win_rate battle_won"),
    Measure("normalised score", "score", "max", "normalized_score normalised_score"),
    # Ranking and agreement
    Measure("nDCG", "score", "max", "ndcg ndcg#", held_out=True),
    Measure("MRR", "score", "max", "mrr mrr#", held_out=True),
    Measure("hit rate", "score", "max", "hits# hit# hr#", held_out=True),
    Measure("AUROC", "score", "max", "auc auroc rocauc roc_auc"),
    Measure("AUPRC", "score", "max", "auprc aupr prc pr_auc"),
    Measure("MCC", "score", "max", "mcc matthews matthews_correlation"),
    Measure("kappa", "score", "max", "kappa qwk"),
    Measure("Spearman", "score", "max", "spearman spearmanr srcc"),
    Measure("Pearson", "score", "max", "pearson pearsonr plcc"),
    # Regression
    Measure("RMSE", "score", "min", "rmse root_mean_squared_error"),
    Measure("MAE", "score", "min", "mae absolute_error"),
    Measure("MSE", "score", "min", "mse squared_error"),
    Measure("R2", "score", "max", "r2"),
    Measure("MAPE", "score", "min", "mape absolute_percentage_error"),
    Measure("sMAPE", "score", "min", "smape"),
    Measure("MASE", "score", "min", "mase"),
    Measure("CRPS", "score", "min", "crps"),
    Measure("error", "score", "min", "error err merror"),
    Measure("fitness", "score", "max", "fitness"),
    Measure("GLUE score", "score", "max", "combined_score"),
    Measure("log-likelihood", "score", "max", "log_likelihood loglik"),
    Measure("score", "score", "max", "score scores", alone=True),
    # Scores that tell only a part
    Measure(
        "top-k accuracy",
        "score",
        "max",
        "top# acc# prec5 acc_top# top_k_categorical top_k_accuracy",
    ),
    Measure("precision", "score", "max", "precision precision#"),
    Measure("recall", "score", "max", "recall recall# sensitivity"),
    Measure("average recall", "score", "max", "ar mar ar# mar#", held_out=True),
    Measure("specificity", "score", "max", "specificity"),
    Measure("Brier score", "score", "min", "brier", beside_loss=True),
    Measure("ECE", "score", "min", "ece calibration_error", beside_loss=True),
    Measure("token accuracy", "score", "max", "token_accuracy token_acc", beside_loss=True),
    Measure("preference accuracy", "score", "max", "accuracies", beside_loss=True),
    Measure("margin", "score", "max", "margins", beside_loss=True),
    # Losses
    Measure("loss", "loss", "min", "loss losses"),
    Measure("cross-entropy", "loss", "min", "crossentropy cross_entropy xent bce ce"),
    Measure("cross-entropy", "loss", "min", "nll negative_log_likelihood logloss mlogloss"),
    Measure("perplexity", "loss", "min", "perplexity ppl"),
    Measure("bits per byte", "loss", "min", "bpb bits_per_byte"),
    Measure("bits per character", "loss", "min", "bpc bits_per_char"),
    Measure("bits per dimension", "loss", "min", "bpd bits_per_dim"),
    # No results
    Measure("KL", "other", None, "kl"),
    Measure("learning rate", "optimizer", None, "lr lr# learning_rate"),
    Measure("momentum", "optimizer", None, "momentum"),
    Measure("gradient norm", "optimizer", None, "grdn gnorm gradnorm grad_norm gradient_norm"),
    Measure("policy change", "internal", None, "clipfrac clip_frac clip_fraction clipfracs"),
    Measure("equal-reward share", "internal", None, "zero_std"),
    Measure("truncated share", "internal", None, ""),
    Measure(
        "internal",
        "internal",
        None,
        "entropy explained_variance explained_var clip_range clip_ratio q_values q_value epsilon "
        "exploration_rate advantage advantages logits logps td_error",
    ),
    Measure("time", "system", None, "time runtime elapsed eta timestamp sec second seconds updt"),
    Measure("loading time", "system", None, "data", alone=True),
    Measure("duration", "system", None, "duration ms"),
    Measure("speed", "system", None, "fps sps throughput speed flos flops tflops mfu perf"),
    Measure("hardware", "system", None, "memory mem gpu gpu# cpu ram vram util pid"),
    Measure("counter", "system", None, ""),
    Measure("unknown", "other", None, ""),
)

# The measures that some scripts log as a fraction and others in percent.
SHARES = frozenset(
    (
        *("PQ", "NDS", "HOTA", "MOTA", "mAP", "mAP at one overlap", "mIoU", "Dice", "IoU"),
        *("WER", "CER", "EER", "DER", "F1", "exact match", "pass rate", "success rate", "win rate"),
        *("BLEU", "chrF", "ROUGE-L", "ROUGE", "AUROC", "AUPRC", "precision", "recall"),
        *(measure.name for measure in MEASURES if measure.name.endswith("accuracy")),
    )
)
PERCENT = " in percent"  # ends the quantity of such a measure

BY_NAME = {measure.name: measure for measure in MEASURES}
PLACE = {measure: place for place, measure in enumerate(MEASURES)}
BY_SPELLING = {spelling: measure for measure in MEASURES for spelling in measure.spellings.split()}
# The first words of the spellings that have several.
OPENERS = frozenset(spelling.partition("_")[0] for spelling in BY_SPELLING if "_" in spelling)
