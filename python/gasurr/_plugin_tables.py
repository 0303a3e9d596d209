"""The ctypes declarations of search_plugin.h. A test compiles them against the header."""

from ctypes import (CFUNCTYPE, POINTER, Structure, c_bool, c_char_p, c_double, c_int, c_size_t,
                    c_uint, c_uint64, c_void_p)

from ._library import CError

SEARCH_ABI = 1
MAX_OBJECTIVES = 4
_DOUBLES, _SIZES, _ERROR = POINTER(c_double), POINTER(c_size_t), POINTER(CError)


class Option(Structure):
    _fields_ = [("name", c_char_p), ("value", c_char_p)]


class OptionValues(Structure):
    _fields_ = [("numbers", _DOUBLES), ("texts", POINTER(c_char_p))]


class TrainingData(Structure):
    _fields_ = [("row_count", c_size_t), ("feature_count", c_size_t), ("x", _DOUBLES),
                ("y", _DOUBLES), ("seed", c_uint64), ("options", OptionValues)]


FitCallback = CFUNCTYPE(c_int, POINTER(TrainingData), POINTER(c_void_p), c_void_p, _ERROR)
PredictCallback = CFUNCTYPE(c_int, c_void_p, c_size_t, _DOUBLES, _DOUBLES, _DOUBLES, _ERROR)
FreeCallback = CFUNCTYPE(None, c_void_p)


class SurrogateTable(Structure):
    _fields_ = [("abi", c_int), ("fit", FitCallback), ("predict", PredictCallback),
                ("free_model", FreeCallback), ("options", POINTER(Option)), ("user", c_void_p)]


class CSearchTrial(Structure):
    _fields_ = [("state", c_uint), ("feasible", c_bool), ("fitness", c_double * MAX_OBJECTIVES),
                ("outputs", _DOUBLES)]


class CSearch(Structure):
    _fields_ = [
        ("variable_count", c_size_t), ("types", POINTER(c_uint)), ("level_counts", _SIZES),
        ("objective_count", c_size_t), ("output_count", c_size_t), ("trial_count", c_size_t),
        ("budget", c_size_t), ("requested_count", c_size_t), ("population_count", c_size_t),
        ("population", _SIZES), ("options", OptionValues), ("state_count", c_size_t),
        ("state", _DOUBLES),
        ("resize_state", CFUNCTYPE(c_bool, c_void_p, c_size_t)),
        ("get_trial", CFUNCTYPE(None, c_void_p, c_size_t, _DOUBLES, POINTER(CSearchTrial))),
        ("decode_point", CFUNCTYPE(None, c_void_p, _DOUBLES, _DOUBLES)),
        ("draw_uniform", CFUNCTYPE(c_double, c_void_p)),
        ("draw_normal", CFUNCTYPE(c_double, c_void_p)),
        ("sample_point", CFUNCTYPE(None, c_void_p, _DOUBLES)),
        ("create_offspring", CFUNCTYPE(None, c_void_p, c_size_t, _DOUBLES, _DOUBLES)),
        ("predict", CFUNCTYPE(None, c_void_p, c_size_t, c_size_t, _DOUBLES, _DOUBLES, _DOUBLES)),
        ("score_points", CFUNCTYPE(None, c_void_p, c_size_t, _DOUBLES, _DOUBLES)),
        ("add_point", CFUNCTYPE(c_bool, c_void_p, _DOUBLES))]


ProposeCallback = CFUNCTYPE(c_int, POINTER(CSearch), c_void_p, _ERROR)


class StrategyTable(Structure):
    _fields_ = [("abi", c_int), ("propose", ProposeCallback), ("uses_surrogate", c_bool),
                ("options", POINTER(Option)), ("user", c_void_p)]


class NamedPlugin(Structure):
    _fields_ = [("name", c_char_p), ("strategy", POINTER(StrategyTable)),
                ("surrogate", POINTER(SurrogateTable)), ("version", c_char_p)]
