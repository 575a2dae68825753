"""Planted faults that change no output bit of the suite's build, each with the reason."""

EQUIVALENT = {
    "seams_window_rows_lag_owed[0] stuck at 0 at sdffe.SRST": (
        "without its reset, `owed` clears itself within a line period, and a reset lasts 32 clocks"
    ),
    "chaincode_cells_totals_pairs[3][1] stuck at 1 at dff.Q": (
        "two neighbours never both step north-east, so the bit is 0; 2 more on 16 beats is 0 in a bin's 5 bits"
    ),
    "framing_cursor_next_line[2] inverted at add.A": (
        "counting 2, 7, 4, 1, 6, 3, 8 meets each multiple of 8 on the same step, and only those are compared"
    ),
    "equalize_ring_frame_start[3] stuck at 0 at sdffe.D": (
        "a frame is whole cells of 16 beats, so the low four bits of its address are 0"
    ),
    "equalize_table_divide_remainders[5][3] inverted at dff.Q": (
        "the divisor is a multiple of 64, so no carry leaves the low six bits, and two steps move this one to bit 5"
    ),
    "equalize_replay_spaced[0] stuck at 1 at mux.B": (
        "after lines of 2 beats the next frame may start 2 clocks sooner, still after each window's last line"
    ),
    "detect_apart_detect_best_score[5] stuck at 1 at lt.A": (
        "it is compared with CONVINCING, a multiple of 64, so its low six bits decide nothing"
    ),
    "normalize_apart_normalize_centres_x[1] inverted at sdff.D": (
        "counting 0, 3, 6, 5, 4, 7, 10, 9, 8 meets each multiple of 8 on the same step, and only those are used"
    ),
    "levels_apart_levels_take_turns_waiting[2] inverted at sdffe.D": (
        "the smallest level's words come clocks apart, so each is then written a clock late, and again until the next"
    ),
    "views_apart_views_queue_fifo_stored[1] stuck at 0 at eq.A": (
        "the queue can no longer tell that it is one word from full, which its credit never lets it be"
    ),
    "correlate_apart__filters_correlate_windows_lead[0] inverted at lt.A": (
        "it is compared with AHEAD, an even number, so its lowest bit decides nothing"
    ),
    "overlap_apart_overlap_credit_promised[5] inverted at add.A": (
        "an odd count then reads as 32 more, which only withholds room until the next byte has left"
    ),
}
