# experiment -> reference -> measure (Chrome, wgpu) -> judge -> publish
#
# Jobs write to .gpu-evidence/<scale>/<experiment>/<stage>/<hash of all that shapes it>/.
# Only the last rule touches evidence/. The settings are listed in docs/running.md.


include: "workflow/rules/common.smk"
include: "workflow/rules/reference.smk"
include: "workflow/rules/measure.smk"
include: "workflow/rules/judge.smk"
include: "workflow/rules/publish.smk"


use rule publish as evidence with:
    default_target: True
