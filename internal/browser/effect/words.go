package effect

// A word matches whole, in any letter case and with or without accents. "*" ends a stem, and "_"
// joins a phrase. In Chinese, Japanese, Korean, Thai, Arabic and Hebrew it matches anywhere.

// verbWords name an effect wherever they stand in a label.
var verbWords = map[Class]string{
	Pay: `pay buy purchase checkout check_out donate withdraw refund preorder pre_order top_up wire_money
		place_order place_your_order complete_order confirm_order submit_order order_now book_now place_bid
		make_payment make_a_payment confirm_payment submit_payment send_payment complete_payment send_money confirm_transfer
		bezahlen zahlen kaufen bestellen zahlungspflichtig kostenpflichtig überweisen spenden buchen abonnieren zur_kasse
		payer payez acheter achetez commander virer pagar comprar donar transferir pagare paga acquista* compra ordina
		betalen betaal kopen afrekenen overmaken betala köp* betal kjøp* køb* maksa osta tilaa zapłać kup kupuję zamów zamawiam
		zaplatit koupit objednat fizet* vásárlás megrendel* plătește cumpără öde ödeme_yap satın_al bayar beli thanh_toán mua lipa nunua
		оплат* купить заказать перевести сплатити купити замовити πληρωμή αγορά भुगतान खरीद*
		支付 付款 购买 購買 下单 下單 结算 結帳 转账 轉帳 支払 購入 注文 決済 振込 送金 결제 구매 주문 송금 ชำระ ซื้อ ادفع دفع شراء پرداخت خرید תשלום שלם קנה 💳 🛒`,
	Delete: `delete remove erase destroy discard trash wipe purge nuke terminate revoke deactivate unsubscribe uninstall
		unpublish overwrite truncate shred close_account close_my_account close_your_account move_to_bin
		lösch* entfern* verwerfen kündigen stornieren supprim* effacer retirer résilier eliminar elimina borrar suprimir quitar
		excluir apagar remover deletar cancella rimuovi verwijder* wissen opzeggen radera ta_bort slet slett fjern poista kustuta
		usuń usun* smazat odstranit vymazať törl* töröl* șterge obriši izbriši sil kaldır hapus xóa futa tanggalin
		удал* стереть видал* изтри* διαγραφή हटाएं हटाएँ मिटा*
		删除 刪除 移除 清空 注销 削除 消去 解約 退会 삭제 제거 탈퇴 ลบ حذف إزالة מחק מחיקה הסר 🗑 🚮 ❌`,
	Credential: `sign_in sign_out sign_up signin signout signup log_in log_out log_off login logout authorize authorise
		grant_access allow_access change_password reset_password set_password update_password create_account
		generate_token create_token new_token generate_key create_key regenerate rotate_key make_admin
		anmelden abmelden einloggen registrieren se_connecter connexion déconnexion se_déconnecter iniciar_sesión cerrar_sesión
		entrar accedi esci inloggen uitloggen logga_in logga_ut kirjaudu zaloguj wyloguj přihlásit odhlásit giriş_yap çıkış_yap
		đăng_nhập đăng_xuất войти выйти увійти вийти
		登录 登入 登出 授权 ログイン ログアウト サインイン 로그인 로그아웃 เข้าสู่ระบบ الدخول الخروج התחבר התנתק`,
	Publish: `publish deploy tweet retweet repost go_live make_public post_comment
		veröffentlich* posten teilen publier partager publicar compartir compartilhar pubblica condividi publiceren plaatsen delen
		publicera julkaise opublikuj udostępnij zveřejnit közzét* yayınla paylaş terbitkan bagikan đăng_bài
		опубликов* поделиться опублікув* δημοσίευση प्रकाशित
		发布 發布 發佈 发表 分享 公開 投稿 게시 공유 เผยแพร่ نشر פרסם`,
	Send: `send resend invite paper_plane
		senden absenden abschicken verschicken antworten weiterleiten envoyer envoyez répondre enviar envía responder invia rispondi
		verzend* verstu* skicka lähetä wyślij odeslat poslat küld* elküld* trimite gönder kirim hantar gửi tuma ipadala
		отправ* ответить надіслати відправ* изпрати αποστολή भेज*
		发送 發送 傳送 回复 送信 返信 보내 전송 ส่ง إرسال ارسال أرسل שלח שליחה ✉ 📤 📨 ➤`,
	Upload: `upload hochladen téléverser subir carica uploaden загрузить 上传 上傳 アップロード 업로드`,
	Submit: `submit confirm save approve accept agree proceed execute finalize finalise do_it go_ahead
		speichern bestätig* übernehmen akzeptieren zustimmen fortfahren enregistrer confirmer valider soumettre accepter
		guardar confirmar aceptar salvar aceitar salva conferma opslaan bevestig* spara bekräfta lagre tallenna vahvista
		zapisz potwierdź uložit potvrdit mentés kaydet onayla simpan lưu xác_nhận сохран* подтверд* зберегти підтверд*
		提交 确认 確認 确定 確定 保存 同意 登録 実行 提出 제출 저장 확인 ยืนยัน บันทึก حفظ تأكيد שמור אישור`,
}

// leadingWords are also nouns or adjectives, so they name an effect only at the start of a label.
var leadingWords = map[Class]string{
	Pay:        `subscribe order book transfer charge bid sell trade upgrade renew rent reserve tip deposit invest redeem`,
	Delete:     `clear empty drop reset cancel archive kill disable leave ban block unlink disconnect unfriend unfollow forget void end`,
	Credential: `register allow grant verify connect`,
	Publish:    `post share comment release merge push ship like follow upvote downvote vote`,
	Send:       `reply forward notify`,
	Submit: `ok okay yes sure continue done finish complete apply update create commit sign run launch restart reboot stop
		install enable activate restore revert reject decline assign schedule join import move resolve ja oui sí sim да 是 はい`,
}

// routeWords name an effect in an address, an id or a class name.
var routeWords = map[Class]string{
	Pay:        `pay buy purchase checkout transfer withdraw donate place_order`,
	Delete:     `delete del remove destroy trash erase purge wipe revoke deactivate unsubscribe terminate cancel_order cancel_subscription close_account`,
	Credential: `logout log_out logoff signout sign_out authorize reset_password change_password`,
	Publish:    `publish unpublish deploy`,
	Send:       `send resend`,
	Submit:     `submit approve confirm accept`,
}

// dismissingWords, as a whole label, back out of something.
const dismissingWords = `cancel close no no_thanks not_now dismiss back go_back never_mind keep keep_it
	abbrechen schließen nein zurück annuler fermer non retour cancelar cerrar fechar não annulla chiudi annuleren sluiten nee
	avbryt stäng peruuta sulje anuluj zamknij zrušit zavřít iptal kapat batal tutup отмена закрыть нет скасувати
	取消 关闭 關閉 キャンセル 閉じる いいえ 취소 닫기 ยกเลิก إلغاء إغلاق ביטול סגור`

// harmlessWords start the label of a control that only shows something or moves about.
const harmlessWords = `show hide view open expand collapse more next previous details menu search filter sort edit toggle help
	mehr weniger anzeigen ausblenden öffnen nächste vorherige menü suche* filtern sortieren bearbeiten hilfe
	afficher masquer voir ouvrir plus suivant précédent détails rechercher filtrer trier modifier aide
	mostrar ocultar ver abrir más mais siguiente anterior próximo detalles detalhes buscar pesquisar filtrar editar ayuda ajuda
	mostra nascondi apri altro successiv* precedente dettagli cerca modifica toon meer volgende vorige zoeken bewerken
	visa nästa näytä seuraava pokaż więcej następn* szukaj edytuj zobrazit další göster daha sonraki lihat xem
	показать скрыть открыть ещё подробнее назад меню поиск показати
	显示 顯示 隐藏 展开 展開 收起 更多 查看 详情 詳細 下一页 上一页 菜单 搜索 编辑 表示 もっと見る 次のページ 前のページ メニュー 検索 編集
	더보기 보기 메뉴 검색 편집 المزيد عرض بحث הצג חיפוש`

// commandWords name an effect in a request, where they can only be verbs.
var commandWords = map[Class]string{
	Pay:        `pay buy withdraw refund place_order create_order create_payment create_charge`,
	Delete:     `delete del remove destroy erase purge wipe revoke cancel discard deactivate unsubscribe terminate`,
	Credential: `logout log_out signout sign_out`,
	Publish:    `publish unpublish deploy`,
	Send:       `send resend post_message`,
	Submit:     `submit approve confirm`,
}

// changingWords show that a request changes something, and readingWords that it does not.
const (
	changingWords = `mutation put patch create update upsert insert add edit save set modify rename move archive merge
		reset clear enable disable assign invite share reply upload import restore subscribe follow vote`
	readingWords = `get list search query fetch load find lookup count suggest autocomplete preview summary history
		status details info validate estimate collect track log`
)

// bookkeepingWords mark a change that comes with merely looking, and telemetryWords a report on what was done.
const (
	bookkeepingWords = `read seen viewed impression* heartbeat presence ping track tracking log preference* prefs draft* autosave`
	telemetryWords   = `analytics telemetry beacon`
)

// operationWords name an effect in a route or an operation.
var operationWords = map[Class]string{
	Pay:        `pay buy purchase checkout transfer withdraw refund donate place_order create_order create_payment create_charge`,
	Delete:     `delete del remove destroy trash erase purge wipe drop revoke discard terminate cancel_order cancel_subscription close_account`,
	Run:        `run rerun exec execute eval evaluate stdin`,
	Credential: `logout log_out logoff signout sign_out authorize password passwords`,
	Publish:    `publish unpublish deploy`,
	Send:       `send resend invite post_message`,
	Upload:     `upload uploads`,
}

// commandRouteWords are a command when they are a whole part of an address.
const commandRouteWords = `delete del remove destroy erase purge wipe revoke terminate unsubscribe deactivate pay
	logout log_out logoff signout sign_out publish unpublish send resend löschen supprimer eliminar excluir`
