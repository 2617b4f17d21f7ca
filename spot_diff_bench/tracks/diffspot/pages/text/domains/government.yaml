layouts: [portal, portal, hero_search, form, form, table, article, help, front, sign_in]
art: [city, house]
brands: [Elmsford Vale, Port Averly, Marlowe Bay, Westbrin]
icons: [id-card, vote, car, bus, house, recycle, store, receipt]
note_icons: [calendar-check, construction, megaphone, snowflake]
values: [10, 95]
en:
  nav: [Residents, Business, Council, Meetings, Open data]
  headlines: [City services without the queue, "How can we help you today?", Your town hall is open online]
  lead: Apply for permits, pay bills and report problems at any hour. Most requests are answered within three working days.
  calls: [Find a service, Report a problem, Apply]
  title: Most requested services
  value: "{money} fee"
  tags: [Identity, Transport, Housing, Trade]
  stats: [Requests closed, Online services, Handled on time, Public rating]
  items:
    Renew an ID card: Upload a photo and collect in ten days
    Certified records: Copies of birth and residence papers
    Parking permit: For residents of controlled zones
    Annual bus pass: Reduced fares for students and seniors
    Building consent: Extensions, roofs and new driveways
    Bulky waste pickup: Book a collection from your curb
    Market stall license: Trade on public squares and streets
    Tax certificate: Proof that your account is up to date
  notes:
    Book before you visit: The service center on Mill Street sees visitors by appointment, on weekdays from eight until five.
    Bridge repairs in March: One lane will close for three weeks while the deck is resurfaced. Buses will follow signed diversions.
    Have your say on the budget: The draft spending plan is open for comment until the end of the month, online and at every library.
    Help with winter heating: Households on a low income can claim a one-time payment. You will need a recent energy bill to apply.
es:
  nav: [Ciudadanía, Empresas, Pleno, Agenda, Datos abiertos]
  headlines: ["Tus trámites, sin hacer cola", "¿En qué podemos ayudarte?"]
  lead: Solicita permisos, paga tributos y comunica incidencias a cualquier hora. Respondemos en tres días hábiles.
  calls: [Buscar trámite, Dar un aviso, Solicitar]
  title: Trámites más solicitados
  value: "Tasa {money}"
  tags: [Identidad, Movilidad, Vivienda, Comercio]
  stats: [Casos resueltos, Trámites en línea, Dentro de plazo, Valoración]
  items:
    Renovar el carné: Sube una foto y recógelo en diez días
    Certificados: De nacimiento y de residencia
    Tarjeta de residente: Para aparcar en zonas reguladas
    Abono anual: Tarifa reducida para estudiantes
    Licencia de obras: Reformas, tejados y ampliaciones
    Recogida de muebles: Pide que pasemos por tu portal
    Puesto de mercado: Venta en plazas y vías públicas
    Informe tributario: Acredita que estás al corriente
  notes:
    Pide cita previa: La oficina de la calle del Molino atiende con cita de lunes a viernes, de ocho a cinco.
    Obras en el puente: Un carril cerrará tres semanas por asfaltado. Los autobuses seguirán un desvío.
    Opina sobre las cuentas: El borrador del presupuesto admite propuestas hasta fin de mes, también en bibliotecas.
    Ayuda para calefacción: Los hogares con pocos ingresos pueden pedir un pago único con su última factura.
de:
  nav: [Bürger, Wirtschaft, Stadtrat, Termine, Offene Daten]
  headlines: ["Zum Amt, ganz ohne Warten", "Wie können wir Ihnen helfen?"]
  lead: Anträge stellen, Gebühren zahlen und Mängel melden, rund um die Uhr. Meist antworten wir in drei Werktagen.
  calls: [Dienst finden, Mangel melden, Antrag]
  title: Häufig gesuchte Dienste
  value: "Gebühr {money}"
  tags: [Ausweise, Verkehr, Wohnen, Gewerbe]
  stats: [Erledigte Anliegen, Online-Dienste, Fristgerecht, Bewertung]
  items:
    Ausweis erneuern: Foto hochladen und bald abholen
    Urkunden: Nachweise zu Geburt und Wohnsitz
    Parkausweis: Für Anwohner in Parkzonen
    Jahreskarte: Ermäßigt für Schüler und Senioren
    Bauantrag: Für Anbau, Dach und Einfahrt
    Sperrmüll: Abholung vor der Haustür buchen
    Marktstand: Verkauf auf Straßen und Plätzen
    Steuernachweis: Beleg über gezahlte Abgaben
  notes:
    Bitte mit Termin: Das Bürgerbüro in der Mühlenstraße ist werktags von acht bis fünf Uhr für Sie da.
    Brücke wird saniert: Eine Spur bleibt drei Wochen gesperrt. Die Busse folgen der Umleitung.
    Mitreden beim Haushalt: Der Entwurf liegt bis Monatsende aus, im Internet und in allen Büchereien.
    Zuschuss zum Heizen: Haushalte mit wenig Einkommen erhalten auf Antrag eine einmalige Zahlung.
zh:
  brands: [澜川市民通, 云岭政务]
  nav: [个人办事, 企业办事, 政务公开, 互动交流, 开放数据]
  headlines: [办事不排队，服务在线上, 今天需要办理什么业务？]
  lead: 随时在线申请许可、缴纳费用、反映问题，大多数事项将在三个工作日内得到答复。
  calls: [查找服务, 反映问题, 在线办理]
  title: 热门办事服务
  value: "费用{money}"
  tags: [证件, 交通, 住房, 经营]
  stats: [已办结事项, 在线服务, 按时办结率, 群众评分]
  items:
    证件到期换领: 上传照片，十天后即可领取
    证明开具: 提供出生及居住证明副本
    居民停车证: 适用于管理区域内的住户
    公交年卡: 学生和老年人享受优惠
    施工许可: 房屋扩建及屋顶改造申请
    大件垃圾清运: 预约工作人员上门收运
    市集摊位登记: 在指定广场和街道经营
    完税证明: 在线查询并下载缴税记录
  notes:
    到访前请先预约: 市民服务中心实行预约办理，工作日上午八点至下午五点开放。
    三月桥梁维修通告: 桥面施工期间将封闭一条车道，为期三周，公交车辆按指示绕行。
    预算草案征求意见: 市民可在本月底前通过网站或各图书馆提交意见和建议。
    冬季取暖补贴申领: 低收入家庭可申请一次性补贴，办理时请提供近期的缴费单据。
