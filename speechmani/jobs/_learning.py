"""What the jobs that learn settle before they start: the front end, the prior and the frames."""

from speechmani.base import LabellerOptions, LearningOptions, StartingOptions, chosen
from speechmani.corpus import Inventory, Problems, as_inventory, read_phone_map
from speechmani.features import Frames
from speechmani.jobs._open_corpus import OpenCorpus
from speechmani.phones import Learning, plan, require_something_to_learn, require_two_phones


def inventory_of(options: StartingOptions) -> Inventory | None:
    inventory = as_inventory(options.get("inventory"))
    return inventory and inventory.mapped(read_phone_map(options.get("phone_map"), Problems()))


def plan_learning(opened: OpenCorpus, options: StartingOptions) -> Learning:
    """Settle the front end and the prior, now that the corpus is known."""
    own = chosen(options, LabellerOptions)
    opened.front_end, learning = plan(own, opened.corpus.recordings, inventory_of(options))
    return learning


def frames_to_learn_from(opened: OpenCorpus, options: LearningOptions) -> tuple[Frames, Learning]:
    """Refuse too few labels before the slow work, and again in case files drop out in it."""
    if options.get("inventory") is None:
        require_two_phones(opened.corpus.recordings, opened.corpus.root)
    require_something_to_learn(opened.corpus, learning := plan_learning(opened, options))
    frames = opened.frames()
    require_something_to_learn(opened.corpus, learning)
    return frames, learning
