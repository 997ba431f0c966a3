"""A project folder's pages, and the upload that static/js/folders.js makes."""

from collections import defaultdict
from typing import Any
from uuid import UUID, uuid4

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST
from pydantic import BaseModel, NonNegativeInt, ValidationError

from apps.accounts.decorators import team_page
from apps.accounts.models import Membership
from apps.code import folders, rules, search, viewing
from apps.code.models import address_of
from apps.core.errors import Refusal
from apps.knowledge.models import Folder
from apps.web.views.refusals import as_message, in_plain_text

FILES_A_PAGE = 200


class Manifest(BaseModel):
    """A batch's files lie end to end in one part of the form, since Django takes only 100 parts."""

    sizes: list[tuple[str, NonNegativeInt]]
    left_out: dict[str, str] = {}


@require_POST
@team_page
@in_plain_text
def create(request: HttpRequest, member: Membership) -> HttpResponse:
    folder = folders.create(member, request.POST.get("name", ""))
    return JsonResponse({"id": folder.pk, "url": address_of(folder)}, status=201)


@require_POST
@team_page
@in_plain_text
def upload(request: HttpRequest, member: Membership, folder_id: UUID) -> HttpResponse:
    folders.add_files(member, folder_id, *_batch(request))
    folder = folders.get(member, folder_id)
    return JsonResponse({"files": folder.sources.count(), "leftOut": folder.left_out.count()})


def _batch(request: HttpRequest) -> tuple[dict[str, bytes], dict[str, str]]:
    damaged = Refusal("The upload was damaged. Reload the page and try again.")
    try:
        manifest = Manifest.model_validate_json(request.FILES.getlist("manifest")[0].read())
        content = request.FILES.getlist("content")[0]
    except IndexError, ValidationError:
        raise damaged from None
    size, reasons = sum(size for _, size in manifest.sizes), set(manifest.left_out.values())
    if size != content.size or reasons - rules.REASONS.keys():
        raise damaged
    return {path: content.read(size) for path, size in manifest.sizes}, manifest.left_out


@team_page
def show(request: HttpRequest, member: Membership, folder_id: UUID) -> HttpResponse:
    folder, query = folders.get(member, folder_id), request.GET.get("q", "").replace("\0", "")
    files = search.files_under(folder).filter(path__icontains=query).defer("text")
    context: dict[str, Any] = {
        "folder": folder,
        "query": query,
        "nonce": uuid4(),
        "page": Paginator(files, FILES_A_PAGE).get_page(request.GET.get("page")),
        "left_out": {} if query else _left_out(folder),
    }
    if query:
        offset = request.GET.get("offset", "")
        start = int(offset[:6]) if offset.isdecimal() else 0
        with as_message(request):
            context["matches"], more = search.find(folder, [query], offset=start)
            context["next_offset"] = more and start + search.PAGE
    return render(request, "code/folder.html", context)


def _left_out(folder: Folder) -> dict[str, list[str]]:
    paths = defaultdict(list)
    for path, reason in folder.left_out.order_by("path").values_list("path", "reason"):
        paths[reason].append(path)
    return {label: paths[reason] for reason, label in rules.REASONS.items() if reason in paths}


@team_page
def file(request: HttpRequest, member: Membership, folder_id: UUID) -> HttpResponse:
    folder = folders.get(member, folder_id)
    source = folders.source(folder, request.GET.get("path", ""))
    view = viewing.view(source, request.GET.get("lines", ""))
    return render(request, "code/file.html", {"folder": folder, "file": source, "view": view})


@require_POST
@team_page
def remove_file(request: HttpRequest, member: Membership, folder_id: UUID) -> HttpResponse:
    folders.remove_file(member, folder_id, request.POST.get("path", ""))
    messages.success(request, "The file is removed.")
    return redirect("folder", member.team.slug, folder_id)


@require_POST
@team_page
def keep(request: HttpRequest, member: Membership, folder_id: UUID) -> HttpResponse:
    folders.keep(member, folder_id, "kept" in request.POST)
    return redirect("folder", member.team.slug, folder_id)


@require_POST
@team_page
def remove(request: HttpRequest, member: Membership, folder_id: UUID) -> HttpResponse:
    folders.remove(member, folder_id)
    messages.success(request, "The folder is removed.")
    return redirect("files", member.team.slug)


@require_POST
@team_page
def analyse(request: HttpRequest, member: Membership, folder_id: UUID) -> HttpResponse:
    with as_message(request):
        return redirect(folders.analyse(member, folder_id, request.POST.get("nonce", "")))
    return redirect("folder", member.team.slug, folder_id)
